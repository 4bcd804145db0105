// Package throttle is the filter that marks the events of a key that are too few or too many in a period.
package throttle

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/cache"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "throttle",
	OneReplica: true,
	Summary:    "Applies its common options, such as ADD_TAG, to the events of a key that come before or after a count in a period.",
	Logstash:   []logstash.Import{{Rewrite: fromLogstash}},
}, build)

type settings struct {
	Key         event.Template `required:"true" desc:"What is counted apart, such as %{host}%{message}."`
	BeforeCount int            `default:"-1" min:"-1" desc:"Events whose count is below this are throttled; -1 for none."`
	AfterCount  int            `default:"-1" min:"-1" desc:"Events whose count is above this are throttled; -1 for none."`
	Period      event.Template `default:"60" desc:"The seconds after which the count starts again. If it has a placeholder that gives no number, it is 60."`
	MaxAge      time.Duration  `default:"3600" unit:"s" desc:"How long a period is remembered for events that come out of order, and a key without events."`
	MaxCounters int            `default:"100000" min:"-1" desc:"How many counts are kept; -1 for as many as fit into 32 MiB. Beyond that, the one unused for longest starts again."`
}

const (
	unlimited     = -1
	defaultPeriod = 60
)

// The filter is ordered, so it needs no lock. Its times are Unix seconds.
type filter struct {
	settings
	timelines *cache.Cache[digest, *timeline]
	counters  *cache.Cache[period, *int]
	latest    int64
	// They are apart so that a flood of throttled events does not drive out the others.
	passed, throttled event.RecentIDs
}

type digest = [sha256.Size]byte

// timeline is what is known of a key. Its periods are counted from its first event.
type timeline struct {
	first, latest, latestStart int64
}

type period struct {
	key          digest
	first, start int64
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	setup.Traits.Ordered = true
	var errs config.Checks
	errs.WrongIf(s.Period.IsConstant() && parseSeconds(s.Period.String()) == 0, "PERIOD", "must be a whole number of seconds, from 1")
	errs.WrongIf(s.MaxCounters == 0, "MAX_COUNTERS", "must not be 0")
	if s.MaxCounters == unlimited {
		s.MaxCounters = math.MaxInt
	}
	return &filter{
		settings: s, latest: math.MinInt64,
		timelines: cache.New[digest, *timeline](s.MaxCounters, 0), counters: cache.New[period, *int](s.MaxCounters, 0),
	}, errors.Join(errs...)
}

// parseSeconds returns 0 for a text that is no period.
func parseSeconds(text string) int64 {
	seconds, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err == nil && seconds >= 1 && seconds < math.MaxUint32 {
		return int64(seconds)
	}
	return 0
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	if f.passed.Has(e.ID()) {
		return node.ErrSkip
	}
	if f.throttled.Has(e.ID()) {
		return nil
	}
	at, err := e.Timestamp()
	if err != nil {
		return err
	}
	length := cmp.Or(parseSeconds(f.Period.Render(e)), defaultPeriod)
	count := f.count(sha256.Sum256([]byte(f.Key.Render(e))), at.Unix(), length)
	if count < f.BeforeCount || f.AfterCount != unlimited && count > f.AfterCount {
		f.throttled.Add(e.ID())
		return nil
	}
	f.passed.Add(e.ID())
	return node.ErrSkip
}

// count returns which event of its period this is, from 1.
func (f *filter) count(key digest, at, length int64) int {
	maxAge := int64(f.MaxAge.Seconds())
	line, isKnown := f.timelines.Get(key)
	// Both must have moved on, or one event from the future would end every key.
	if !isKnown || min(at, f.latest) > line.latest+maxAge {
		line = &timeline{at, at, at}
		f.timelines.Put(key, line, len(key))
	}
	start := at - ((at-line.first)%length+length)%length
	f.latest, line.latest, line.latestStart = max(f.latest, at), max(line.latest, at), max(line.latestStart, start)
	if start < line.latestStart-maxAge {
		return 1
	}
	current := period{key, line.first, start}
	count, isKnown := f.counters.Get(current)
	if !isKnown {
		count = new(int)
		f.counters.Put(current, count, len(key))
	}
	*count++
	return *count
}

func fromLogstash(d *logstash.Draft) {
	d.Note("the filters get one replica, which holds the counts")
}
