package cri

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
)

var streamNames = [...]string{"stdout", "stderr"}

// entry is one line of the log, or several of one stream that were joined.
type entry struct {
	lines     []byte // as the log has them
	text      []byte
	stamp     string // of the first line
	latest    time.Time
	stream    int
	isPartial bool
	attrs     string // the labels and variables that Docker was told to log, as JSON
}

func (e *entry) isEmpty() bool {
	return len(e.lines) == 0
}

// with leaves e as it is, since it writes only behind e's bytes.
func (e entry) with(separator string, next entry) entry {
	if e.isEmpty() {
		return next
	}
	e.lines = append(append(e.lines, '\n'), next.lines...)
	e.text = append(append(e.text, separator...), next.text...)
	e.latest, e.isPartial = next.latest, next.isPartial
	return e
}

var errNotContainerLog = errors.New("the line is neither in the CRI's format nor in Docker's JSON")

func parse(line []byte, arena *event.Arena) (e entry, err error) {
	e.lines = slices.Clip(line) // so that appending copies
	var stream string
	var isWhole bool
	if bytes.HasPrefix(line, []byte("{")) {
		stream, isWhole = e.readDocker(arena)
	} else {
		stream, isWhole = e.readCRI()
	}
	e.stream = slices.Index(streamNames[:], stream)
	if e.latest, err = time.Parse(time.RFC3339Nano, e.stamp); err != nil || e.stream < 0 || !isWhole {
		return e, errNotContainerLog
	}
	return e, nil
}

// readCRI reads the time, the stream, P for a part or F for a line's end, and the text.
func (e *entry) readCRI() (stream string, isWhole bool) {
	space := []byte(" ")
	stamp, rest, _ := bytes.Cut(e.lines, space)
	name, rest, _ := bytes.Cut(rest, space)
	flags, text, _ := bytes.Cut(rest, space)
	flag, _, _ := bytes.Cut(flags, []byte(":"))
	e.stamp, e.text, e.isPartial = event.View(stamp), text, string(flag) == "P"
	return event.View(name), e.isPartial || string(flag) == "F"
}

// readDocker knows a part by its lack of a line end.
func (e *entry) readDocker(arena *event.Arena) (stream string, isWhole bool) {
	arena.Recycle()
	fields, _ := arena.ParseBytes(e.lines) // it then has no log
	text, isEnded := strings.CutSuffix(fields.Field("log").Text(), "\n")
	if isEnded {
		text = strings.TrimSuffix(text, "\r")
	}
	e.text = slices.Clip(arena.BuildBytes(func(dst []byte) []byte { return append(dst, text...) }))
	e.stamp, e.isPartial = fields.Field("time").Text(), !isEnded
	if attrs := fields.Field("attrs"); attrs != nil {
		e.attrs = arena.Build(attrs.AppendJSON)
	}
	return fields.Field("stream").Text(), fields.Field("log").Kind() == event.String
}

var errNotUTF8 = errors.New("some bytes are not UTF-8")

// record makes the event. The failure may be nil.
func (j *joiner) record(e *entry, failure error) codec.Record {
	text := bytes.TrimRight(e.text, "\n")
	var object *event.Value
	if j.CriJSONField != "" && bytes.HasPrefix(text, []byte("{")) {
		j.arena.Recycle()
		object, _ = j.arena.ParseBytes(text) // any other text is a message
	}
	record := codec.Record{Form: codec.JSON, Data: j.arena.BuildBytes(func(dst []byte) []byte {
		if object != nil {
			dst = object.AppendJSON(append(event.AppendQuoted(append(dst, '{'), j.CriJSONField), ':'))
		} else {
			dst = event.AppendQuoted(append(dst, `{"message":`...), event.View(text))
		}
		dst = append(append(dst, `,"@timestamp":"`...), e.stamp...)
		dst = append(append(append(dst, `","stream":"`...), streamNames[e.stream]...), '"')
		if e.attrs != "" {
			dst = append(append(dst, `,"attrs":`...), e.attrs...)
		}
		return append(append(dst, j.origin...), '}')
	})}
	if failure != nil {
		record.Failure, record.Err = failureTag, failure
	} else if !utf8.Valid(text) {
		record.Failure, record.Err = event.CharsetFailure, errNotUTF8
	}
	return record
}
