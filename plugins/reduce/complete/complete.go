// Package complete is the reducer that adds the missing rows of a series.
package complete

import (
	"context"
	"errors"
	"fmt"
	"math/big"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/series"
)

// Node is the reducer's definition.
var Node = node.DefineReducer(node.Info{
	Name:    "complete",
	Summary: "Adds a row for each step of a series that has none.",
}, build)

type settings struct {
	Field    event.Ref              `default:"@timestamp" desc:"The time or number along which the series runs."`
	Step     step                   `required:"true" desc:"The distance between rows: a duration such as 5m, one of second, minute, hour, day, week, month and year, or a number if FIELD is one."`
	Start    string                 `desc:"Where the series starts: a time, a number, or the word window for the window's start. The default is its first row."`
	End      string                 `desc:"The last time or number of the series, or the word window for just before the window's end. Without it, the series ends with its last row."`
	GroupBy  config.List[event.Ref] `desc:"The fields that tell several series apart. An added row has them too."`
	Timezone timefmt.Zone           `default:"UTC" desc:"The zone whose days and months count, and that of a time that gives none."`
}

type reducer struct {
	settings
	start, end *big.Rat // nil unless they are fixed
	limits     event.Limits
}

const windowBound = "window"

func build(s settings, setup *node.Setup) (node.Reducer, error) {
	r := &reducer{settings: s, limits: setup.Limits}
	if !s.Step.isSet() || s.Timezone.Location == nil {
		return nil, nil // the settings' own errors say why
	}
	var startErr, endErr error
	r.start, startErr = s.bound(s.Start, setup)
	r.end, endErr = s.bound(s.End, setup)
	if r.start != nil && r.end != nil && r.end.Cmp(r.start) < 0 {
		endErr = fmt.Errorf("is before %s", setup.Name("START"))
	}
	return node.Holding(r), errors.Join(config.Wrong("START", startErr), config.Wrong("END", endErr))
}

func (r *reducer) Reduce(_ context.Context, table *node.Table, out *node.Results) error {
	for _, points := range series.Split(table, r.GroupBy, r.placeOf) {
		series.Sort(points)
		gaps, err := r.gaps(points, out.Window)
		if err != nil {
			for _, point := range points {
				table.Reject(point.Row, err)
			}
		} else if err := r.emit(points, gaps, table, out); err != nil {
			return err
		}
	}
	return nil
}

func (r *reducer) placeOf(_ int, e *event.Event) (*big.Rat, error) {
	if r.Step.isTime {
		return series.Time(e, r.Field, r.Timezone.Location)
	}
	return series.Number(e, r.Field)
}

// gaps returns the start of each step that no point falls into.
func (r *reducer) gaps(points []series.Point, window node.Window) (gaps []*big.Rat, err error) {
	start, end := r.Step.align(points[0].At, r.Timezone.Location), points[len(points)-1].At
	if r.Start == windowBound {
		start = series.FromTime(window.Start)
	} else if r.start != nil {
		start = r.start
	}
	if r.End == windowBound {
		end = series.FromTime(window.OutputTime())
	} else if r.end != nil {
		end = r.end
	}
	for n, from := 1, start; series.Compare(from, end) <= 0; n++ {
		for len(points) > 0 && series.Compare(points[0].At, from) < 0 {
			points = points[1:]
		}
		to := r.Step.after(start, n, r.Timezone.Location)
		if len(points) == 0 || series.Compare(points[0].At, to) >= 0 {
			gaps = append(gaps, from)
			if len(gaps) > r.limits.Outputs {
				return nil, fmt.Errorf("its series lacks more rows than the limit of %d (NUMASTASH_MAX_OUTPUTS)", r.limits.Outputs)
			}
		}
		from = to
	}
	return gaps, nil
}

func (r *reducer) emit(points []series.Point, gaps []*big.Rat, table *node.Table, out *node.Results) (err error) {
	for model := points[0].Row; err == nil && len(points)+len(gaps) > 0; {
		if len(gaps) == 0 || len(points) > 0 && series.Compare(points[0].At, gaps[0]) < 0 {
			points, err = points[1:], out.Emit(table.Event(points[0].Row))
			continue
		}
		added := out.New()
		if err := errors.Join(added.Set(r.Field, r.Step.write(added.Arena, gaps[0])), added.AdoptFields(table.Event(model), r.GroupBy)); err != nil {
			return err
		}
		gaps, err = gaps[1:], out.Emit(added)
	}
	return err
}
