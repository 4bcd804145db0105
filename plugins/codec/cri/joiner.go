package cri

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
)

// No line joins an event whose last line is older than this, so a busy stream does not hold back the other's last event.
const maxPause = 5 * time.Second

var errUnfinished = errors.New("the log ends in the middle of this line")

// pending is what a stream has begun: the whole lines of an event, and the parts of the line after them.
type pending struct {
	event, line entry
}

// place is how far the joiner has got. It first reads again the lines that its position held.
type place struct {
	offset int64
	unread []byte
}

// joiner gathers parts into lines, and lines into events, for each stream apart.
type joiner struct {
	*settings
	*codec.Input
	arena   *event.Arena
	origin  []byte
	streams [len(streamNames)]pending
	done    place
}

func (j *joiner) read() error {
	j.SkipTo(int(j.Position.Offset))
	j.done = place{j.Position.Offset, []byte(j.Position.Held)}
	for len(j.done.unread) > 0 {
		line, rest, _ := bytes.Cut(j.done.unread, []byte("\n"))
		if err := j.add(codec.Record{Data: line}, place{j.done.offset, rest}); err != nil {
			return err
		}
	}
	for j.HasRecord() {
		line := j.NextLine(codec.Text)
		if j.Failure() != nil { // that was half a line
			break
		}
		if err := j.add(line, place{offset: int64(j.Offset)}); err != nil {
			return err
		}
	}
	if j.HandOver(j.done.offset, j.held()) || j.MustWait(j.Quiet && !j.Unfinished) {
		return j.Failure()
	}
	return cmp.Or(j.finish(), j.Failure())
}

// finish gives the last events, the older first. Half a line waits for as long as the log may grow.
func (j *joiner) finish() error {
	first, second := &j.streams[0], &j.streams[1]
	if second.event.latest.Before(first.event.latest) {
		first, second = second, first
	}
	err := cmp.Or(j.flush(&first.event, nil), j.flush(&second.event, nil))
	if err != nil || j.IsInterrupted() {
		return err
	}
	return cmp.Or(j.flush(&first.line, errUnfinished), j.flush(&second.line, errUnfinished))
}

// add takes a line of the log. It sets done as soon as the line is held or given, and no sooner.
func (j *joiner) add(line codec.Record, after place) error {
	part, err := parse(line.Data, j.arena)
	if err != nil || line.Failure != "" {
		j.done = after
		if len(bytes.TrimSpace(line.Data)) == 0 {
			return nil
		}
		line.Failure, line.Err = cmp.Or(line.Failure, failureTag), cmp.Or(line.Err, err)
		return j.YieldHolding(line, j.done.offset, j.held())
	}
	if err := j.makeRoomFor(&part); err != nil {
		return err
	}
	stream := &j.streams[part.stream]
	whole := stream.line.with("", part)
	if whole.isPartial {
		stream.line, j.done = whole, after
		return nil
	}
	starts, ends, failure := j.classify(whole.text)
	if starts {
		if err := j.flush(&stream.event, nil); err != nil {
			return err
		}
	}
	stream.event, stream.line, j.done = stream.event.with("\n", whole), entry{}, after
	if ends {
		return j.flush(&stream.event, failure)
	}
	return nil
}

// makeRoomFor gives the events that a part is too late or too long to join.
func (j *joiner) makeRoomFor(part *entry) error {
	for i := range j.streams {
		if waiting := &j.streams[i].event; !waiting.isEmpty() && part.latest.Sub(waiting.latest) > maxPause {
			if err := j.flush(waiting, nil); err != nil {
				return err
			}
		}
	}
	stream := &j.streams[part.stream]
	for _, joined := range []*entry{&stream.event, &stream.line} {
		if len(stream.event.lines)+len(stream.line.lines)+len(part.lines) > j.Limit {
			if err := j.flush(joined, errors.New("the joined lines are split at "+j.DescribeLimit())); err != nil {
				return err
			}
		}
	}
	return nil
}

// classify says whether a line starts an event, and whether it is known to end one.
func (j *joiner) classify(line []byte) (starts, ends bool, failure error) {
	if !j.IsSet() {
		return true, true, nil
	}
	switch joins, err := j.Joins(line); {
	case err != nil:
		return true, true, err
	case j.JoinsToNext():
		return false, !joins, nil
	default:
		return !joins, false, nil
	}
}

func (j *joiner) flush(e *entry, failure error) error {
	if len(bytes.TrimSpace(e.text)) == 0 {
		*e = entry{}
		return nil
	}
	record := j.record(e, failure)
	*e = entry{}
	return j.YieldHolding(record, j.done.offset, j.held())
}

// held returns the lines before done that no event has yet. It seldom needs to copy them.
func (j *joiner) held() codec.Held {
	var held []byte
	for _, lines := range [...][]byte{j.streams[0].event.lines, j.streams[0].line.lines, j.streams[1].event.lines, j.streams[1].line.lines, j.done.unread} {
		if len(held) == 0 {
			held = lines
		} else if len(lines) > 0 {
			held = slices.Concat(held, []byte("\n"), lines)
		}
	}
	return codec.Held(event.View(held))
}
