// Package dedupe is the filter that drops an event which repeats a recent one.
package dedupe

import (
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/cache"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "dedupe",
	OneReplica: true,
	Summary:    "Drops an event whose fields have the same values as those of a recent one.",
}, build)

type settings struct {
	Fields  config.List[event.Ref] `required:"true" desc:"The fields that make two events the same."`
	Period  time.Duration          `default:"1m" unit:"s" desc:"An event is a repeat if its @timestamp is less than this away from that of the last one that passed."`
	MaxKeys int                    `default:"100000" min:"1" desc:"How many sets of values are remembered, within 32 MiB. Beyond that, the one unseen for longest is forgotten."`
}

// The filter is ordered, so it needs no lock.
type filter struct {
	settings
	inCluster bool
	originals *cache.Cache[digest, original]
	passed    event.RecentIDs
}

type digest = [sha256.Size]byte

// original is the last event that passed with some values.
type original struct {
	id        event.ID
	timestamp time.Time
}

// originalBytes is for a digest and an original, in the cache's list and its map.
const originalBytes = 2 * sha256.Size

func build(s settings, setup *node.Setup) (node.Filter, error) {
	setup.Traits.Ordered = true
	var errs config.Checks
	errs.WrongIf(s.Period == 0, "PERIOD", "must be more than 0")
	errs.WrongIf(s.Fields != nil && len(s.Fields) == 0, "FIELDS", "must name a field")
	return &filter{settings: s, inCluster: setup.InCluster, originals: cache.New[digest, original](s.MaxKeys, 0)}, errors.Join(errs...)
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	key, hasAny := f.keyOf(e)
	if !hasAny {
		return node.ErrSkip
	}
	timestamp, err := e.Timestamp()
	if err != nil {
		return err
	}
	id := f.identify(e, key)
	last, isKnown := f.originals.Get(key)
	switch {
	case f.passed.Has(id), !id.IsZero() && id == last.id:
	case isKnown && timestamp.Sub(last.timestamp).Abs() < f.Period:
		e.Drop()
	default:
		f.originals.Put(key, original{id, timestamp}, originalBytes)
		f.passed.Add(id)
	}
	return nil
}

func (f *filter) keyOf(e *event.Event) (key digest, hasAny bool) {
	values := e.BuildBytes(func(dst []byte) []byte {
		for _, field := range f.Fields {
			v := e.Get(field)
			hasAny = hasAny || v.Kind() > event.Null
			if v.Kind() == event.String { // however its sender has escaped it
				v = e.NewString(v.Text())
			}
			dst = append(v.AppendJSON(dst), ',')
		}
		return dst
	})
	return sha256.Sum256(values), hasAny
}

// identify makes up an id in a pod, where Numaflow may deliver any event again. It does so with the same event time,
// whereas the payload may differ after a step such as uuid.
func (f *filter) identify(e *event.Event, key digest) event.ID {
	if !e.ID().IsZero() || !f.inCluster {
		return e.ID()
	}
	return event.IDFromBytes(key[:16]).Extend(uint64(e.EventTime().UnixNano()))
}
