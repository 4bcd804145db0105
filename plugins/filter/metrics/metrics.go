// Package metrics is the filter that counts and times events, and now and then reports the figures in an event of its own.
package metrics

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "metrics",
	OneReplica: true,
	Summary:    "Counts and times the events that pass, and reports the figures in events of its own.",
	Logstash:   []logstash.Import{{Rewrite: fromLogstash}},
}, build)

type settings struct {
	Meter           config.List[event.RefTemplate]                `desc:"The names under which each event is counted, such as http_%{response}."`
	Timer           config.Map[event.RefTemplate, event.Template] `desc:"Names, each with the value that it measures, such as {latency: '%{duration}'}."`
	FlushInterval   time.Duration                                 `default:"5" unit:"s" desc:"The least time between two metrics events."`
	ClearInterval   time.Duration                                 `unit:"s" desc:"The first metrics event after so long ends the counting, and all starts afresh. Without it, that never happens."`
	IgnoreOlderThan time.Duration                                 `unit:"s" desc:"An event whose @timestamp is older is not counted."`
	Rates           config.List[int]                              `default:"[1, 5, 15]" desc:"The rates to report, in minutes: any of 1, 5 and 15."`
	Percentiles     config.List[float64]                          `default:"[1, 5, 10, 90, 95, 99, 100]" desc:"The percentiles to report for each timer."`
	MaxNames        int                                           `default:"1000" min:"1" desc:"How many meters and timers are kept. Further names are not counted until all is cleared."`
}

const (
	maxNameBytes   = 256
	uncountedField = "_uncounted"
)

// ownFields are those of the metrics event that no name may take.
var ownFields = []string{"message", "tags", "@timestamp", "@version", "@metadata", uncountedField}

type filter struct {
	settings
	now  func() time.Time
	host string

	mu                   sync.Mutex
	series               map[seriesKey]*series
	uncounted            map[string]int64 // by reason
	lastFlush, lastClear time.Time
}

type seriesKey struct {
	name    string
	isTimer bool
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	setup.Traits.Undecorated = func(output int) bool { return output == 0 }
	var errs config.Checks
	errs.WrongIf(len(s.Meter)+len(s.Timer) == 0, "METER", "or %s must be set", setup.Name("TIMER"))
	errs.WrongIf(slices.ContainsFunc(s.Rates, func(r int) bool { return !slices.Contains(rateMinutes[:], r) }), "RATES", "takes only 1, 5 and 15")
	errs.WrongIf(slices.ContainsFunc(s.Percentiles, func(p float64) bool { return !(0 <= p && p <= 100) }), "PERCENTILES", "must be from 0 to 100")
	for i := range s.Meter {
		errs = append(errs, checkName("METER", &s.Meter[i]))
	}
	for i := range s.Timer {
		errs = append(errs, checkName("TIMER", &s.Timer[i].Key))
	}
	host, _ := os.Hostname() // without one, the message is empty
	return &filter{settings: s, now: setup.Now, host: host, series: map[seriesKey]*series{}, uncounted: map[string]int64{}}, errors.Join(errs...)
}

func checkName(option string, name *event.RefTemplate) error {
	if field, err := event.ParseRef(name.String()); err == nil && isOwn(field) {
		return config.Wrongf(option, "the metrics event needs the field %s for itself", field.Keys()[0])
	}
	return nil
}

func isOwn(field event.Ref) bool {
	return slices.Contains(ownFields, field.Keys()[0])
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	e.Root() // so that it is not parsed under the lock
	f.mu.Lock()
	defer f.mu.Unlock()
	now := f.now()
	if f.lastFlush.IsZero() {
		f.lastFlush, f.lastClear = now, now
	}
	isDue := now.Sub(f.lastFlush) >= f.FlushInterval && len(f.series)+len(f.uncounted) > 0
	if isDue {
		f.flush(e.Report(), now)
	}
	if !f.isOld(e, now) {
		f.count(e, now)
	}
	if !isDue {
		return node.ErrSkip
	}
	return nil
}

func (f *filter) isOld(e *event.Event, now time.Time) bool {
	if f.IgnoreOlderThan == 0 {
		return false
	}
	at, _ := e.Timestamp() // for a @timestamp that is no time, it is the event time
	return now.Sub(at) > f.IgnoreOlderThan
}

func (f *filter) count(e *event.Event, now time.Time) {
	for i := range f.Meter {
		if meter := f.find(e, &f.Meter[i], false, now); meter != nil {
			meter.mark(now)
		}
	}
	for i := range f.Timer {
		value, err := strconv.ParseFloat(strings.TrimSpace(f.Timer[i].Value.Render(e)), 64)
		if isMeasurable := err == nil && 0 <= value && value <= maxValue; !isMeasurable {
			f.uncounted["bad_value"]++
		} else if timer := f.find(e, &f.Timer[i].Key, true, now); timer != nil {
			timer.mark(now)
			timer.values.add(value)
		}
	}
}

// find returns nil for a name that is not counted.
func (f *filter) find(e *event.Event, name *event.RefTemplate, isTimer bool, now time.Time) *series {
	field, err := name.Ref(e)
	key := seriesKey{field.String(), isTimer}
	switch known := f.series[key]; {
	case known != nil:
		return known
	case err != nil || len(key.name) > maxNameBytes || isOwn(field):
		f.uncounted["bad_name"]++
		return nil
	case len(f.series) >= f.MaxNames:
		f.uncounted["too_many_names"]++
		return nil
	}
	// A part of the event's text would keep all of it in memory.
	key.name = strings.Clone(key.name)
	keys := slices.Clone(field.Keys())
	for i := range keys {
		keys[i] = strings.Clone(keys[i])
	}
	f.series[key] = newSeries(event.Path(keys...), isTimer, now)
	return f.series[key]
}

func (f *filter) flush(report *event.Event, now time.Time) {
	fields := report.Root()
	fields.Put("@timestamp", report.NewTime(now))
	fields.Put("@version", report.NewString("1"))
	fields.Put("message", report.NewString(f.host))
	for _, s := range slices.SortedFunc(maps.Values(f.series), compareSeries) {
		if report.Set(s.field, s.figures(report.Arena, &f.settings, now)) != nil { // it lies below a figure of another name
			f.uncounted["bad_name"]++
		}
	}
	if len(f.uncounted) > 0 {
		counts := report.NewObject()
		for _, reason := range slices.Sorted(maps.Keys(f.uncounted)) {
			counts.Put(reason, report.NewInt(f.uncounted[reason]))
		}
		fields.Put(uncountedField, counts)
	}
	f.lastFlush = now
	if f.ClearInterval > 0 && now.Sub(f.lastClear) >= f.ClearInterval {
		clear(f.series)
		clear(f.uncounted)
		f.lastClear = now
	}
}

func fromLogstash(d *logstash.Draft) {
	d.Note("its event leaves with the first event that reaches it after flush_interval, so none comes while the stream is quiet; its vertex gets one replica, since each would count by itself")
	if d.Find("timer") != nil {
		d.Note("percentiles cover all values since the last clearing, where Logstash favours recent ones; a value that is no number is left out, and not taken for 0")
	}
	for _, never := range []string{"clear_interval", "ignore_older_than"} {
		if strings.HasPrefix(d.Text(never), "-") {
			d.Take(never)
		}
	}
}
