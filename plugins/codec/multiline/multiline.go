// Package multiline is the codec that joins lines.
package multiline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/multiline"
)

const failureTag = "_multilinefailure"

// Decoder is the definition for sources.
var Decoder = node.DefineDecoder(node.Info{
	Name:       "multiline",
	Summary:    "Joins lines into one message, as in Logstash.",
	Logstash:   fromLogstash,
	FailureTag: failureTag,
}, build)

func build(rule multiline.Rule, _ *node.Setup) (codec.Format, error) {
	format := codec.Format{Split: func(in *codec.Input) error { return (&joiner{Rule: &rule, Input: in}).read() }, Verbatim: true}
	if !rule.IsSet() {
		return format, config.Wrong("MULTILINE_PATTERN", fmt.Errorf("is %w, and the multiline codec needs it", config.ErrUnset))
	}
	return format, nil
}

// joiner gathers lines into records.
type joiner struct {
	*multiline.Rule
	*codec.Input
	pending codec.Record
	end     int64 // of the pending record's last line
}

func (j *joiner) read() error {
	j.AcceptLoneCRs()
	for j.HasRecord() {
		line := j.NextLine(codec.Text)
		if j.Failure() != nil { // that was half a line
			break
		}
		if err := j.add(line); err != nil {
			return err
		}
	}
	// Only the next line could tell that a record is whole, so one that is last waits for a pause.
	if j.MustWait(j.Quiet && !j.Unfinished) {
		return j.Failure()
	}
	return cmp.Or(j.flush(), j.Failure())
}

func (j *joiner) add(line codec.Record) error {
	joins, err := j.Joins(line.Data)
	if err != nil {
		line.Failure, line.Err = cmp.Or(line.Failure, failureTag), cmp.Or(line.Err, err)
	}
	joins, toNext := joins && line.Failure == "", j.JoinsToNext()
	if len(j.pending.Data)+len(line.Data) >= j.Limit && (joins || toNext) {
		j.pending.Failure = failureTag
		j.pending.Err = errors.New("the joined lines are split at " + j.DescribeLimit())
	}
	if !joins && !toNext || line.Failure != "" || j.pending.Failure != "" {
		if err := j.flush(); err != nil {
			return err
		}
	}
	j.end = int64(j.Offset)
	if len(j.pending.Data) == 0 {
		j.pending = line // the window's bytes have no room behind them, so appending copies
	} else {
		j.pending.Data = append(append(j.pending.Data, '\n'), line.Data...)
	}
	if !joins && toNext {
		return j.flush()
	}
	return nil
}

func (j *joiner) flush() error {
	record := j.pending
	j.pending, record.Data = codec.Record{}, bytes.TrimRight(record.Data, "\n")
	if len(record.Data) == 0 {
		return nil
	}
	return j.YieldUpTo(record, j.end)
}

var fromLogstash = []logstash.Import{{
	Renamed: map[string]string{"pattern": "multiline_pattern", "negate": "multiline_negate", "what": "multiline_what"},
	Rewrite: func(d *logstash.Draft) {
		d.Ignore("the last event goes on once its file is quiet", "auto_flush_interval")
		d.Ignore("NUMASTASH_MAX_RECORD_BYTES is the limit", "max_lines", "max_bytes")
	},
}}
