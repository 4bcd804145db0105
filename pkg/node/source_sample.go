package node

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// Sample is input that stands in for a source's upstream: lines of a file, or a broker's messages.
type Sample struct {
	// Items are the lines or messages. If Reader is set, its lines are.
	Items  []string
	Reader io.Reader
	// IsUTF8 says that Reader gives text that someone has typed or pasted, as Items always are, so that CHARSET is not for it.
	IsUTF8 bool
	// Metadata is every event's @metadata, or nil. Only messages have Keys and Headers.
	Metadata *event.Value
	Keys     []string
	Headers  map[string]string
	// TakesTime makes a message's @timestamp its event time, as a vertex before may have done.
	TakesTime bool
}

// NewSampleFeed reads a sample with a source's codec and common options. The source's own count only where a listener makes fields.
// Without a source, each item is a payload.
func (h *Host) NewSampleFeed(d *Definition, sample Sample) (*Feed, error) {
	setup, err := h.newSetup(cmp.Or(d, noSource))
	source := sampleSource{Sample: sample, maxLineBytes: setup.MaxRecordBytes}
	if d == nil {
		return setup.newFeed(noSource, source, sourceSettings{Codec: rawCodec, Mode: "batch"}, codec.Decoder{}), err
	}
	scope := h.Variables.Scope(d.Name)
	common := config.Load[sourceSettings](scope)
	common.Codec, common.Mode, common.Shards = cmp.Or(common.Codec, d.Codec), "batch", 1
	if sample.Items != nil || sample.IsUTF8 {
		common.Charset = codec.Charset{}
	}
	decoder := setup.newDecoder(scope, &common)
	source.isOneFile = d.Codec != rawCodec && (sample.Reader != nil || !decoder.Whole)
	if d.Listens {
		unstarted := *setup
		unstarted.lifecycle = &lifecycle{}
		d.newSource(h.Variables.Scope(d.Name), &unstarted) // for its traits
		source.isOneFile, source.enrich = source.isOneFile && !decoder.Whole, setup.Traits.Listener.EnrichSample
	}
	return setup.newFeed(d, source, common, decoder), errors.Join(err, scope.Problems())
}

var noSource = &Definition{Info: Info{Name: "sample"}}

type sampleSource struct {
	Sample
	isOneFile    bool
	maxLineBytes int
	enrich       func(*event.Event)
}

func (s sampleSource) Read(ctx context.Context, out *Output) error {
	out.Enrich = s.enrich
	if s.isOneFile {
		if s.Reader == nil {
			s.Reader = strings.NewReader(strings.Join(s.Items, "\n"))
		}
		_, err := out.Decode(ctx, Input{Name: "the sample", Stream: codec.Stream{Reader: s.Reader}, Metadata: s.Metadata})
		return err
	}
	if s.Reader == nil {
		return s.send(out, s.Items...)
	}
	lines := bufio.NewScanner(s.Reader)
	lines.Buffer(nil, s.maxLineBytes)
	for lines.Scan() {
		if line := lines.Text(); strings.TrimSpace(line) != "" {
			if err := s.send(out, line); err != nil {
				return err
			}
		}
	}
	return lines.Err()
}

func (s sampleSource) send(out *Output, items ...string) error {
	messages := make([]event.Message, len(items))
	for i, item := range items {
		m := &messages[i]
		m.Payload, m.Keys, m.Headers = []byte(item), s.Keys, s.Headers
		if s.Metadata != nil {
			m.Metadata = s.Metadata.AppendJSON(nil)
		}
		if s.TakesTime {
			m.EventTime = out.timeOf(codec.Record{Data: m.Payload}, "@timestamp")
		}
	}
	return out.Send(messages...)
}
