package node

import (
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
)

// recordIDs gives the records of one input their ids.
type recordIDs struct {
	input  event.ID
	offset int64
	index  uint64 // among the records that end at that offset, such as the rows of a sheet
}

// next takes in the record's bytes too, so that two events differ even where an upstream reuses a position.
func (r *recordIDs) next(record codec.Record) event.ID {
	if record.After.Offset != r.offset {
		r.offset, r.index = record.After.Offset, 0
	}
	r.index++
	return r.input.Extend(uint64(r.offset)).Extend(r.index).ExtendBy(record.Data)
}
