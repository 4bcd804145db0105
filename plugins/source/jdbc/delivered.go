package jdbc

import (
	"iter"
	"slices"

	"github.com/numastash/numastash/pkg/kit/poll"
)

// deliveredRows is a dedupe set that a checkpoint lists only while it is small, for one statement can give a million rows the same time.
type deliveredRows struct {
	poll.DedupeSet
	// digest stands for the rows from a restart until they are recounted.
	digest *digest
}

type storedRows struct {
	Rows   *poll.DedupeSet `json:"rows,omitempty"`
	Digest *digest         `json:"digest,omitempty"`
}

// digest tells whether many rows are the same as before, in whatever order.
type digest struct {
	Count int    `json:"count"`
	Sum   uint64 `json:"sum,string"`
}

// mostStoredRows bounds a checkpoint, in which a row takes about 12 bytes.
const mostStoredRows = 20_000

func digestOf(keys iter.Seq[poll.Key]) (d digest) {
	for key := range keys {
		d.Count++
		d.Sum += key.Hash
	}
	return d
}

// recounted takes the rows that are there now. Unless they are the digest's, all of them count as new, and it reports that they have changed.
func (d *deliveredRows) recounted(keys []poll.Key) (haveChanged bool) {
	if d.digest == nil {
		return false
	}
	haveChanged = digestOf(slices.Values(keys)) != *d.digest
	if !haveChanged {
		d.DedupeSet = poll.NewDedupeSet(keys)
	}
	d.digest = nil
	return haveChanged
}

func (d *deliveredRows) store() *storedRows {
	switch {
	case d.digest != nil:
		return &storedRows{Digest: d.digest}
	case d.Len() > mostStoredRows:
		return &storedRows{Digest: new(digestOf(d.Keys()))}
	case d.Len() > 0:
		return &storedRows{Rows: &d.DedupeSet}
	default:
		return nil
	}
}

func (s *storedRows) restore() deliveredRows {
	switch {
	case s == nil:
		return deliveredRows{}
	case s.Rows != nil:
		return deliveredRows{DedupeSet: *s.Rows}
	default:
		return deliveredRows{digest: s.Digest}
	}
}
