package bucketsource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/client/objectstore"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/kit/journal"
	"github.com/numastash/numastash/pkg/lang/timefmt"
	"github.com/numastash/numastash/pkg/node"
)

// selection is the settings that depend on the execution time.
type selection struct {
	executionTime, start, end time.Time
}

func (s *source) newSelection(execution node.Execution) (selection, error) {
	start, startErr := s.Start.At(execution.First)
	end, endErr := s.End.At(execution.Current)
	if err := errors.Join(config.Wrong("START", startErr), config.Wrong("END", endErr)); err != nil {
		return selection{}, err
	}
	if s.Start.IsSet() && s.End.IsSet() && !start.Before(end) {
		return selection{}, config.Wrongf("END", "must be after START")
	}
	return selection{execution.Current, start, end}, nil
}

// entry is an object to read, in less memory than an [objectstore.Object].
type entry struct {
	key, etag      string
	size, modified int64
	was            progress // unread, refused or archived
}

func (e entry) id() objectID {
	return identify(e.key, e.etag)
}

func (e entry) object() objectstore.Object {
	return objectstore.Object{Key: e.key, ETag: e.etag, Size: e.size}
}

// Of more unread objects, a listing keeps the oldest so many. The bucket is then listed again.
const maxEntries = 100_000

// An unbounded source asks about so many of the archived objects at each listing, in turn, whether they have been restored.
const archivedPerListing = 1000

// listing is the unread objects, oldest first. Those that have failed before come last.
type listing struct {
	entries      []entry
	complete     bool
	bytesLeftOut int64
}

func (l *listing) order() {
	slices.SortFunc(l.entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.was, b.was), cmp.Compare(a.modified, b.modified), cmp.Compare(a.key, b.key))
	})
	if len(l.entries) > maxEntries {
		l.bytesLeftOut += unreadBytes(l.entries[maxEntries:]...)
		l.entries, l.complete = slices.Delete(l.entries, maxEntries, len(l.entries)), false
	}
}

// prefixes reach back from the last listing that was finished, so a long stop leaves no gap.
func (r *reader) prefixes(now time.Time, lookback time.Duration) []string {
	if !r.end.IsZero() && r.end.Before(now) {
		now = r.end
	}
	from := cmp.Or(r.processed.listedSpan().Finished, r.start, now)
	if from.After(now) {
		from = now
	}
	var all []string
	for _, p := range r.Prefix {
		all = append(all, p.expand(r.executionTime, from.Add(-lookback), now)...)
	}
	return disjoint(all)
}

func (r *reader) list(ctx context.Context, now time.Time) (listing, error) {
	l := listing{complete: true}
	r.processed.beginListing()
	var cold []entry
	archivedCount, turns := 0, uint64(1+r.archivedCount/archivedPerListing)
	r.turn++
	visit := func(object objectstore.Object) {
		e := entry{key: object.Key, etag: object.ETag, size: object.Size, modified: object.Modified.UnixNano()}
		// The processed set hears of excluded objects too, so that a filter which is put back repeats nothing.
		e.was = r.processed.listed(e.id())
		switch {
		case !r.wants(object):
		case e.was == unread || e.was == refused:
			l.entries = append(l.entries, e)
			if len(l.entries) > maxEntries+maxEntries/2 {
				l.order()
			}
		case e.was == archived:
			archivedCount++
			if !r.out.Streams() || uint64(e.id())%turns == r.turn%turns {
				cold = append(cold, e)
			}
		case e.was == stored:
			r.deleter.add(e)
		}
	}
	for _, prefix := range r.prefixes(now, r.Lookback) {
		if err := r.bucket.List(ctx, prefix, visit); err != nil {
			return l, err
		}
	}
	r.processed.forgetUnlisted()
	r.archivedCount = archivedCount
	l.order()
	if l.complete {
		l.entries = append(l.entries, cold...)
	}
	return l, nil
}

// warnIfLate reports the only sign there is of objects that appear under a date which is no longer listed.
func (r *reader) warnIfLate(entries []entry, now time.Time) {
	if r.processed.listedSpan().Finished.IsZero() { // a first listing finds what was there before
		return
	}
	recent := r.prefixes(now, r.Lookback/2)
	for _, e := range entries {
		// The prefixes are sorted and disjoint, so only the last one before a key can be its own.
		i, isPrefix := slices.BinarySearch(recent, e.key)
		isRecent := isPrefix || i > 0 && strings.HasPrefix(e.key, recent[i-1])
		if e.was == unread && !isRecent {
			r.out.WarnOfLoss("an object appeared only just within LOOKBACK, so others may be missed; raise it",
				fmt.Errorf("%s was more than %s late, and LOOKBACK is %s", e.key, r.Lookback/2, r.Lookback))
		}
	}
}

func (r *reader) wants(object objectstore.Object) bool {
	if object.Size == 0 || object.Modified.Before(r.start) || !r.end.IsZero() && !object.Modified.Before(r.end) ||
		!r.out.Shard().Owns(object.Key) || r.isState(object.Key) {
		return false
	}
	if r.layout.Skip != nil && r.layout.Skip(object.Key) {
		return false
	}
	if r.exclude == nil {
		return true
	}
	excluded, err := r.exclude.MatchString(object.Key)
	return err != nil || !excluded // in doubt it is read
}

// isState goes by names, because STATE_URL may be the whole bucket, and other vertices may have other ones.
func (s *source) isState(key string) bool {
	return journal.Owns(key) || node.IsCheckpoint(key) && strings.HasPrefix(s.bucket.Address(key), s.stateFolder)
}

// prefix is the start of keys. It may hold the time language, which is filled once, and dates, which move on.
type prefix struct {
	expression timefmt.Expression
	step       time.Duration // after which its dates can differ; 0 if it has none
}

var placeholder = regexp.MustCompile(`%\{[^}]*\}`)

func (p *prefix) UnmarshalText(text []byte) error {
	for _, match := range placeholder.FindAllString(string(text), -1) {
		layout, isDate := strings.CutPrefix(match[:len(match)-1], "%{+")
		if !isDate || strings.ContainsAny(layout, "sS") {
			return fmt.Errorf("%s is not a date such as %%{+yyyy/MM/dd}", match)
		}
		if _, err := timefmt.Compile(layout); err != nil {
			return err
		}
		p.step = cmp.Or(p.step, time.Hour)
		if strings.Contains(layout, "m") {
			p.step = time.Minute
		}
	}
	// Consoles show keys below a slash that they do not have.
	return p.expression.UnmarshalText([]byte(strings.TrimPrefix(string(text), "/")))
}

func (prefix) Syntax() string { return "prefix" }

func (p prefix) String() string {
	return p.expression.String()
}

func (p prefix) hasDate() bool {
	return p.step != 0
}

// expand returns the prefixes of the times from one to another.
func (p prefix) expand(executionTime, from, to time.Time) []string {
	text := p.expression.Render(executionTime)
	if !p.hasDate() {
		return []string{text}
	}
	var prefixes []string
	for t := from.UTC().Truncate(p.step); !t.After(to); t = t.Add(p.step) {
		filled := placeholder.ReplaceAllStringFunc(text, func(match string) string {
			layout, _ := timefmt.Compile(match[len("%{+") : len(match)-1]) // UnmarshalText has compiled it
			return string(layout.Append(nil, t))
		})
		if len(prefixes) == 0 || filled != prefixes[len(prefixes)-1] {
			prefixes = append(prefixes, filled)
		}
	}
	return prefixes
}

// disjoint leaves out each prefix that another covers, so that no key is listed twice.
func disjoint(prefixes []string) (kept []string) {
	for _, candidate := range slices.Sorted(slices.Values(prefixes)) {
		if len(kept) == 0 || !strings.HasPrefix(candidate, kept[len(kept)-1]) {
			kept = append(kept, candidate)
		}
	}
	return kept
}
