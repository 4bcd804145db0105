package metrics

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/DataDog/sketches-go/ddsketch"

	"github.com/numastash/numastash/pkg/event"
)

var rateMinutes = [...]int{1, 5, 15}

// tick is how often the rates move, as in Logstash and in Unix's load averages.
const tick = 5 * time.Second

// series is a meter, or with values a timer.
type series struct {
	field           event.Ref
	count, unticked int64
	lastTick        time.Time
	rates           [len(rateMinutes)]float64 // per second
	values          *distribution
}

func newSeries(field event.Ref, isTimer bool, now time.Time) *series {
	s := &series{field: field, lastTick: now}
	if isTimer {
		sketch, _ := ddsketch.NewDefaultDDSketch(accuracy) // it fails only for a wrong accuracy
		s.values = &distribution{sketch: sketch, min: math.Inf(1)}
	}
	return s
}

// compareSeries puts a name before those below it, and a timer after the meter of its name, which it then replaces.
func compareSeries(a, b *series) int {
	switch order := slices.Compare(a.field.Keys(), b.field.Keys()); {
	case order != 0 || a == b:
		return order
	case a.values != nil:
		return 1
	default:
		return -1
	}
}

func (s *series) mark(now time.Time) {
	s.advance(now)
	s.count++
	s.unticked++
}

// advance moves the exponentially weighted averages. All unticked events fell into the first tick.
func (s *series) advance(now time.Time) {
	ticks := now.Sub(s.lastTick) / tick
	if ticks <= 0 {
		return
	}
	latest := float64(s.unticked) / tick.Seconds()
	for i, minutes := range rateMinutes {
		if isFirst := s.unticked == s.count; isFirst {
			s.rates[i] = latest
		}
		kept := math.Exp(-tick.Minutes() / float64(minutes))
		s.rates[i] = (latest + kept*(s.rates[i]-latest)) * math.Pow(kept, float64(ticks-1))
	}
	s.unticked, s.lastTick = 0, s.lastTick.Add(ticks*tick)
}

func (s *series) figures(arena *event.Arena, wanted *settings, now time.Time) *event.Value {
	s.advance(now)
	figures := arena.NewObject()
	figures.Put("count", arena.NewInt(s.count))
	for i, minutes := range rateMinutes {
		if slices.Contains(wanted.Rates, minutes) {
			figures.Put(fmt.Sprintf("rate_%dm", minutes), arena.NewFloat(s.rates[i]))
		}
	}
	if d := s.values; d != nil {
		figures.Put("min", arena.NewFloat(d.min))
		figures.Put("max", arena.NewFloat(d.max))
		figures.Put("stddev", arena.NewFloat(math.Sqrt(d.squares/cmp.Or(d.count-1, 1))))
		figures.Put("mean", arena.NewFloat(d.mean))
		for _, percent := range wanted.Percentiles {
			figures.Put("p"+strconv.FormatFloat(percent, 'f', -1, 64), arena.NewFloat(d.percentile(percent)))
		}
	}
	return figures
}

// These bound a sketch to about 3,100 buckets.
const (
	accuracy = 0.01
	minValue = 1e-9
	maxValue = 1e18
)

// distribution keeps the variance by Welford's method.
type distribution struct {
	sketch                         *ddsketch.DDSketch
	count, min, max, mean, squares float64
}

func (d *distribution) add(value float64) {
	d.count++
	d.min, d.max = min(d.min, value), max(d.max, value)
	distance := value - d.mean
	d.mean += distance / d.count
	d.squares += distance * (value - d.mean)
	if value < minValue {
		value = 0
	}
	_ = d.sketch.Add(value) // it is within the sketch's range
}

// percentile is the least value that so many percent of all do not exceed.
func (d *distribution) percentile(percent float64) float64 {
	rank := math.Ceil(percent * d.count / 100)
	switch {
	case rank <= 1:
		return d.min
	case rank >= d.count:
		return d.max
	}
	value, _ := d.sketch.GetValueAtQuantile((rank - 0.5) / (d.count - 1)) // the sketch is not empty
	return min(max(value, d.min), d.max)
}
