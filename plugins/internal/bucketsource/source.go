// Package bucketsource reads the objects in a bucket, each once. The sources that do so share it.
package bucketsource

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/client/objectstore"
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/lang/regex"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// Layout says how objects are read where a node knows what they hold. The zero Layout leaves that to CODEC.
type Layout struct {
	// Format takes the place of the codec.
	Format codec.Format
	// TimeField is the field of a record that is its event time.
	TimeField string
	// Skip tells the keys to leave out.
	Skip func(key string) bool
	// NewHeader, if set, is called for each object.
	NewHeader func() Header
}

// Header is the records at an object's start that describe the others, and are no events themselves.
type Header interface {
	// Take keeps a record if it is one of those.
	Take(codec.Record) bool
	// Enrich writes what it has kept into an event of the object.
	Enrich(*event.Event)
}

// Settings are what a node embeds.
type Settings struct {
	Bucket          string              `desc:"The bucket to read, which must be given."`
	Prefix          config.List[prefix] `desc:"Only keys that start with one of these are read. One may hold a date, as logs/%{+yyyy/MM/dd}/ does."`
	Lookback        time.Duration       `default:"48h" desc:"How far back the prefixes with a date are listed."`
	ExcludePattern  string              `desc:"A regular expression for the keys to leave out."`
	Start           timefmt.Moment      `desc:"Only objects modified at this time or later are read."`
	End             timefmt.Moment      `desc:"Only objects modified before this time are read. With it, the default MODE is batch."`
	Interval        time.Duration       `default:"60" unit:"s" desc:"How long a streaming source waits between two listings."`
	IncludeMetadata bool                `default:"false" desc:"Whether [@metadata][s3] has more than the key."`
	Delete          bool                `default:"false" desc:"Whether an object is deleted once all its events are acknowledged."`
	objectstore.Connection
}

type source struct {
	Settings
	layout  Layout
	bucket  *objectstore.Bucket
	exclude *regex.Regexp
	// stateFolder is where checkpoints are, which may be in this bucket.
	stateFolder string
	processed   *processedSet
	arena       *event.Arena
	now         func() time.Time
	log         *slog.Logger
}

// New returns the source.
func New(s Settings, setup *node.Setup, layout Layout) (node.Source, error) {
	setup.Traits.Bounded = s.End.IsSet()
	if len(s.Prefix) == 0 {
		s.Prefix = []prefix{{}}
	}
	src := &source{Settings: s, layout: layout, processed: newProcessedSet(), arena: event.NewArena(setup.Limits), now: setup.Now, log: setup.Log}
	src.stateFolder = strings.TrimSuffix(setup.Variables().Get("STATE_URL"), "/") + "/"
	var bucketErr, excludeErr error
	if s.Bucket == "" {
		bucketErr = config.Wrong("BUCKET", fmt.Errorf("is required, and %w", config.ErrUnset))
	} else {
		src.bucket, bucketErr = s.Open(s.Bucket, setup.Variables())
	}
	if s.ExcludePattern != "" {
		src.exclude, excludeErr = regex.Compile(s.ExcludePattern, regex.Options{Timeout: regex.DefaultTimeout})
	}
	errs := config.Checks{bucketErr, config.Wrong("EXCLUDE_PATTERN", excludeErr)}
	errs.WrongIf(s.Interval == 0, "INTERVAL", "must be more than zero")
	errs.WrongIf(setup.Given("LOOKBACK") && !slices.ContainsFunc(s.Prefix, prefix.hasDate), "LOOKBACK", "needs a PREFIX with a date, such as logs/%%{+yyyy/MM/dd}/")
	if _, err := src.newSelection(node.ExecutionAt(setup.Now())); err != nil {
		errs = append(errs, err)
	}
	return src, errors.Join(errs...)
}

func (s *source) Connect(ctx context.Context) error {
	now := s.now()
	return s.bucket.Probe(ctx, s.Prefix[0].expand(now, now, now)[0])
}

func (s *source) Origin() string {
	var addresses []string
	for _, p := range s.Prefix {
		addresses = append(addresses, s.bucket.Address(p.String()))
	}
	slices.Sort(addresses)
	return strings.Join(addresses, " ")
}

func (s *source) Read(ctx context.Context, out *node.Output) (err error) {
	selected, err := s.newSelection(out.Execution())
	if err != nil {
		return err
	}
	if err := poll.RefuseEarlierStart(s.Start, selected.start, s.processed.listedSpan().Began); err != nil {
		return err
	}
	r := &reader{source: s, out: out, selection: selected}
	out.WatchUnread(func() node.Unread { return r.backlog.Load().measure() })
	if s.Delete {
		r.deleter = startDeleter(ctx, s)
		defer func() {
			out.Drain(err)
			if deleteErr := r.deleter.finish(); deleteErr != nil && !out.Streams() {
				err = errors.Join(err, fmt.Errorf("not all that was read is deleted: %w", deleteErr))
			}
		}()
	}
	for {
		if err := r.readAll(ctx); err != nil || !out.Streams() {
			return err
		}
		if err := retry.Sleep(ctx, s.Interval); err != nil {
			return err
		}
	}
}
