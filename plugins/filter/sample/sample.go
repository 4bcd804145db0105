// Package sample is the filter that keeps a share of the events, or splits them into shares.
package sample

import (
	"context"
	"errors"
	"math"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/chance"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "sample",
	Summary: "Keeps a share of the events, or splits them into labelled shares.",
}, build)

type settings struct {
	Ratio  float64                     `desc:"The share to keep, from 0 to 1."`
	Ratios config.Map[string, float64] `desc:"Numaflow tags with their shares, which add up to 1, in place of RATIO. Each event gets one, and none is dropped."`
	Key    config.List[event.Ref]      `desc:"Fields whose values decide, so that the events of one user or trace stay together."`
	Seed   int                         `desc:"Another seed gives another choice."`
}

// Thirds are written with a few digits.
const sumTolerance = 0.001 + 1e-9

type filter struct {
	settings
	draws chance.Source
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	var errs config.Checks
	errs.WrongIf(setup.Given("RATIO") == (len(s.Ratios) > 0), "RATIO", "or RATIOS must be set, but not both")
	errs.WrongIf(!isShare(s.Ratio), "RATIO", "must be from 0 to 1")
	sum := 0.0
	for _, share := range s.Ratios {
		errs.WrongIf(share.Key == "", "RATIOS", "a tag is empty")
		errs.WrongIf(!isShare(share.Value), "RATIOS", "the share of %s must be from 0 to 1", share.Key)
		setup.Traits.Labels = append(setup.Traits.Labels, share.Key)
		sum += share.Value
	}
	errs.WrongIf(len(s.Ratios) > 0 && math.Abs(sum-1) > sumTolerance, "RATIOS", "add up to %.4g, not to 1", sum)
	for i := range s.Ratios {
		s.Ratios[i].Value /= sum
	}
	return &filter{s, chance.New(s.Seed, setup)}, errors.Join(errs...)
}

func isShare(ratio float64) bool {
	return 0 <= ratio && ratio <= 1
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	if len(f.Key) > 0 && e.Unparsed() {
		return node.ErrUnparsed
	}
	draw := f.draw(e)
	if len(f.Ratios) > 0 {
		e.Label(f.label(draw))
	} else if draw >= f.Ratio {
		e.Drop()
	}
	return nil
}

func (f *filter) draw(e *event.Event) float64 {
	key, hasKey := make([]byte, 0, 128), false
	for _, field := range f.Key {
		if value := e.Get(field); value.Kind() > event.Null {
			key, hasKey = append(key, value.Text()...), true
		}
		key = append(key, 0)
	}
	if hasKey {
		return f.draws.OfKey(key)
	}
	return f.draws.OfEvent(e)
}

func (f *filter) label(draw float64) string {
	last := len(f.Ratios) - 1
	for _, share := range f.Ratios[:last] {
		if draw < share.Value {
			return share.Key
		}
		draw -= share.Value
	}
	return f.Ratios[last].Key
}
