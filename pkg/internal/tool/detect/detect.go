// Package detect finds the codec, the parser and the format of time that fit a sample of a log.
package detect

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Format is how a log is to be read.
type Format struct {
	// Codec is the options of a file source, starting with codec itself. There are none for plain lines.
	Codec []Option
	// Parser has no Filter if the codec makes the fields, or nothing does.
	Parser Parser
	// Records is how many the sample has, and Fits how many of them get fields.
	Records, Fits int
	// Time may be nil.
	Time *Time
	// Excerpt is the lines of the first few records.
	Excerpt []string
	// IsCut says that only the start of the log was read.
	IsCut, IsUTF8 bool
}

// Log finds the format of a log from its start.
func Log(ctx context.Context, host node.Host, log io.Reader) (*Format, error) {
	s := &sample{host: host}
	if err := s.read(log); err != nil {
		return nil, err
	}
	lines := s.records(nil)
	if len(lines) == 0 {
		return nil, errors.New("it has no lines")
	}
	format, err := s.findFormat(ctx, lines)
	if err == nil {
		format.IsCut, format.IsUTF8 = s.isCut, !slices.ContainsFunc(lines, func(r codec.Record) bool { return !utf8.Valid(r.Data) })
	}
	return format, err
}

func (s *sample) findFormat(ctx context.Context, lines []codec.Record) (*Format, error) {
	for _, name := range []string{"cri", "json", "cef"} { // Docker's lines are JSON too
		if format := s.tryCodec(name); format != nil {
			return format, nil
		}
	}
	if format, err := s.tryParsers(ctx, lines); format != nil || err != nil {
		return format, err
	}
	// This is last, since many a log has a comma in each line.
	if format := s.tryCodec("csv"); format != nil {
		return format, nil
	}
	return &Format{Records: len(lines), Excerpt: s.excerpt(lines, false)}, nil
}

func (s *sample) tryCodec(name string) *Format {
	options := []Option{{Key: "codec", Value: name}}
	if name == "cef" { // which reads its times only so
		options = append(options, Option{Key: "cef_ecs_compatibility", Value: "v8"})
	}
	records := s.records(options)
	events := objectsOf(records)
	if !isMost(len(events), len(records)) || name == "csv" && events[0].Len() < 2 {
		return nil
	}
	return &Format{Codec: options, Records: len(records), Fits: len(events), Time: findTime(events), Excerpt: s.excerpt(records, name == "json")}
}

func (s *sample) tryParsers(ctx context.Context, records []codec.Record) (*Format, error) {
	options := findMultiline(textsOf(records))
	if options != nil {
		records = s.records(options)
	}
	texts := textsOf(records)
	parser, fits := FindParser(texts)
	if fits == 0 {
		return nil, nil
	}
	events, err := s.parse(ctx, parser, texts)
	return &Format{Codec: options, Parser: parser, Records: len(records), Fits: len(events), Time: findTime(events), Excerpt: s.excerpt(records, false)}, err
}

var captureName = regexp.MustCompile(`:timestamp|\?<timestamp>`)

// findMultiline returns the codec for a log whose records start with a time and have indented lines, as stack traces do.
func findMultiline(lines []string) []Option {
	unindented := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.IndexAny(line, " \t") == 0 })
	if len(unindented) == len(lines) {
		return nil
	}
	for _, leading := range append(slices.Clone(leadingTimes), "%{SYSLOGTIMESTAMP}") {
		start := `^\[?` + captureName.ReplaceAllString(leading, "")
		// A trace has a few lines that are not indented, for its exception and its causes.
		if starts := countMatches(start, unindented); starts > 0 && 4*starts >= len(unindented) {
			return []Option{{Key: "codec", Value: "multiline"}, {Key: "multiline_pattern", Value: start}, {Key: "multiline_negate", Value: "true"}}
		}
	}
	return nil
}

// parse returns the events that the parser's filter succeeds on.
func (s *sample) parse(ctx context.Context, parser Parser, texts []string) (events []*event.Value, err error) {
	filter, err := s.host.Catalog.Find(node.KindFilter, parser.Filter)
	if err != nil {
		return nil, err
	}
	var options config.Block
	_ = options.UnmarshalYAML(parser.Options()) // a block takes anything
	mapper, err := s.host.NewStepMapper(filter, options)
	if err != nil {
		return nil, err
	}
	var batch []event.Message
	for _, text := range texts {
		batch = append(batch, event.Message{Payload: append(event.AppendQuoted([]byte(`{"message":`), text), '}')})
	}
	batch, _, err = mapper.Map(ctx, batch)
	for _, m := range batch {
		if !slices.Contains(m.Tags, event.FailureLabel) {
			events = appendObject(events, m.Payload)
		}
	}
	// kv passes a line without pairs untouched.
	events = slices.DeleteFunc(events, func(e *event.Value) bool { return e.Len() < 2 })
	return events, errors.Join(err, mapper.Close())
}
