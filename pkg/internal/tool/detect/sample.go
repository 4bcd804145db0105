package detect

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

const maxSampleBytes = 1 << 20

// Option is one of a source.
type Option = config.Pair[string, string]

// sample is the start of a log, unpacked and in UTF-8.
type sample struct {
	host  node.Host
	text  string
	isCut bool
}

func (s *sample) read(log io.Reader) error {
	decoder, err := s.decoder(nil)
	if err != nil {
		return err
	}
	decoder.Format = codec.Format{Split: func(in *codec.Input) error {
		for !s.isCut && in.More() {
			s.isCut = len(in.Data) > maxSampleBytes
		}
		s.text = string(in.Data[:min(len(in.Data), maxSampleBytes)])
		return in.Failure()
	}}
	return decoder.Decode(log, func(codec.Record) error { return nil })
}

// decoder is the one that a file source with these options has.
func (s *sample) decoder(options []Option) (codec.Decoder, error) {
	file, err := s.host.Catalog.Find(node.KindSource, "file")
	if err != nil {
		return codec.Decoder{}, err
	}
	variables := map[string]string{}
	for _, option := range options {
		variables[config.Prefix(file.Name)+strings.ToUpper(option.Key)] = option.Value
	}
	host := s.host
	host.Variables = config.NewVariables(variables, s.host.Variables.All())
	feed, err := host.NewSampleFeed(file, node.Sample{})
	return feed.Decoder(), errors.Join(err, feed.Close())
}

// records returns none if the codec cannot read the sample, or is not in this binary.
func (s *sample) records(options []Option) (records []codec.Record) {
	decoder, err := s.decoder(options)
	if err != nil {
		return nil
	}
	err = decoder.Decode(strings.NewReader(s.text), func(r codec.Record) error {
		r.Data = bytes.Clone(r.Data)
		records = append(records, r)
		return nil
	})
	switch {
	case s.isCut && len(records) > 1: // the last is half of one
		return records[:len(records)-1]
	case err != nil:
		return nil
	default:
		return records
	}
}

// excerpt returns the lines of the first records.
func (s *sample) excerpt(records []codec.Record, isJSON bool) (lines []string) {
	const count = 3
	records = records[:min(len(records), count)]
	if isJSON { // which may be in an array that ends much later
		return textsOf(records)
	}
	end := cmp.Or(int(records[len(records)-1].After.Offset), len(s.text))
	text := strings.ReplaceAll(s.text[:min(end, len(s.text))], "\r\n", "\n")
	return strings.Split(strings.Trim(event.ValidText(text), "\n"), "\n")
}

func textsOf(records []codec.Record) (texts []string) {
	for _, r := range records {
		texts = append(texts, event.ValidText(string(r.Data)))
	}
	return texts
}

// objectsOf returns the records that a codec has made fields of.
func objectsOf(records []codec.Record) (objects []*event.Value) {
	for _, r := range records {
		if r.Form != codec.Text && r.Failure == "" {
			objects = appendObject(objects, r.Data)
		}
	}
	return objects
}

func appendObject(objects []*event.Value, payload []byte) []*event.Value {
	if value, err := event.NewArena(event.DefaultLimits).ParseBytes(payload); err == nil && value.Kind() == event.Object {
		return append(objects, value)
	}
	return objects
}
