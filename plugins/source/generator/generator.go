// Package generator is the source that repeats some lines.
package generator

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:     "generator",
	Summary:  "Repeats some lines as fast as the pipeline takes them, to try it or to measure it.",
	Logstash: fromLogstash,
	Codec:    "plain",
}, build)

type settings struct {
	Message string              `default:"Hello world!" desc:"The text to repeat."`
	Lines   config.List[string] `desc:"Several texts to repeat in turn, in place of MESSAGE."`
	Count   int64               `default:"0" min:"0" desc:"How often to send all lines. With 0 there is no end, or one round in batch mode."`
	node.ECS
}

type source struct {
	lines                    [][]byte
	count                    int64
	host                     string
	hostField, sequenceField event.Ref
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	setup.Traits.KeepsOriginal = s.UsesECS(setup)
	host, err := os.Hostname()
	built := &source{count: s.Count, host: host, hostField: event.Path("host"), sequenceField: event.Path("sequence")}
	if s.UsesECS(setup) {
		built.hostField, built.sequenceField = event.Path("host", "name"), event.Path("event", "sequence")
	}
	if len(s.Lines) == 0 {
		s.Lines = []string{s.Message}
	}
	for _, line := range s.Lines {
		built.lines = append(built.lines, []byte(line))
	}
	setup.Traits.Bounded = s.Count > 0
	return built, err
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	if s.count == 0 && !out.Streams() {
		s.count = 1
	}
	records, err := s.decode(out.Decoder())
	if err != nil {
		return err
	}
	var round int64
	out.Enrich = func(e *event.Event) {
		// A text of the line's own that stands above either field stays.
		if e.Stored(s.hostField) == nil {
			_ = e.Set(s.hostField, e.NewString(s.host))
		}
		_ = e.Set(s.sequenceField, e.NewInt(round))
	}
	for ; ctx.Err() == nil && (s.count == 0 || round < s.count); round++ {
		for _, record := range records {
			if err := out.QueueRecord("a line", record); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// decode is done once for all rounds. A line in which the codec finds nothing is a message as it is.
func (s *source) decode(decoder codec.Decoder) (records []codec.Record, err error) {
	for _, line := range s.lines {
		before := len(records)
		err = errors.Join(err, decoder.DecodeMessage(line, func(record codec.Record) error {
			records = append(records, record)
			return nil
		}))
		if len(records) == before {
			records = append(records, codec.Record{Data: line, Form: codec.Text})
		}
	}
	return records, err
}

var fromLogstash = []logstash.Import{{
	Codec: "plain",
	Rewrite: func(d *logstash.Draft) {
		if d.Text("message") == "stdin" {
			d.Unsupported("write the line itself, or use the stdin input", "message")
		}
		if strings.HasPrefix(d.Text("count"), "-") {
			d.Take("count")
		}
	},
}}
