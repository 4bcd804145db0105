// Package heartbeat is the source that sends an event at intervals.
package heartbeat

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:     "heartbeat",
	Summary:  "Sends an event at intervals, to show that a pipeline is alive.",
	Logstash: []logstash.Import{{Rewrite: func(d *logstash.Draft) { d.Ignore("Logstash does not use it either", "codec") }}},
}, build)

type settings struct {
	Message  string        `default:"ok" desc:"The event's message."`
	Interval time.Duration `default:"60" unit:"s" desc:"The time from one event to the next."`
	Count    int64         `default:"-1" desc:"How many events to send. Below 1 there is no end, or one event in batch mode."`
	Sequence string        `oneof:"none,epoch,sequence" desc:"Adds the seconds since 1970, or a count from 1, as clock, or as [event][sequence] under the Elastic Common Schema. The default is none."`
	node.ECS
}

type source struct {
	settings
	now                      func() time.Time
	host                     string
	hostField, sequenceField event.Ref
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	host, err := os.Hostname()
	built := &source{settings: s, now: setup.Now, host: host, hostField: event.Path("host"), sequenceField: event.Path("clock")}
	if s.UsesECS(setup) {
		built.hostField, built.sequenceField = event.Path("host", "name"), event.Path("event", "sequence")
	} else if s.Sequence == "" && (s.Message == "epoch" || s.Message == "sequence") { // as Logstash 7 chose it
		built.Sequence, built.Message = s.Message, ""
	}
	var errs config.Checks
	errs.WrongIf(s.Interval <= 0, "INTERVAL", "must be more than zero")
	for _, option := range []string{"CODEC", "CHARSET"} {
		errs.WrongIf(setup.Given(option), option, "has no use here, since nothing is read")
	}
	setup.Traits.Bounded = s.Count > 0
	return built, errors.Join(err, errors.Join(errs...))
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	if s.Count < 1 && !out.Streams() {
		s.Count = 1
	}
	ticker := time.NewTicker(s.Interval)
	defer ticker.Stop()
	for beat := int64(1); ; beat++ {
		out.Enrich = func(e *event.Event) { s.fill(e, beat) }
		err := cmp.Or(out.QueueRecord("", codec.Record{Data: []byte("{}"), Form: codec.JSON}), out.Flush())
		if err != nil || beat == s.Count {
			return err
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// fill writes into an empty event, where nothing can be in a field's way.
func (s *source) fill(e *event.Event, beat int64) {
	if s.Message != "" {
		e.Root().Put("message", e.NewString(s.Message))
	}
	_ = e.Set(s.hostField, e.NewString(s.host))
	switch s.Sequence {
	case "epoch":
		_ = e.Set(s.sequenceField, e.NewInt(s.now().Unix()))
	case "sequence":
		_ = e.Set(s.sequenceField, e.NewInt(beat))
	}
}
