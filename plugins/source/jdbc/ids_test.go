package jdbc

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
)

// eventIDs runs a batch that must give so many rows, and returns the ids of those that have one.
func (f *fixture) eventIDs(rows int) (ids []event.ID) {
	f.t.Helper()
	messages, err := f.runBatch()
	f.check(err)
	if len(messages) != rows {
		f.t.Fatalf("got %d rows, want %d", len(messages), rows)
	}
	for _, m := range messages {
		if !m.ID.IsZero() {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

func (f *fixture) expectDifferent(ids []event.ID, atLeast int) {
	f.t.Helper()
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			f.t.Errorf("two events have the id %s", id)
		}
	}
	if len(ids) < atLeast {
		f.t.Errorf("%d events have an id, want %d", len(ids), atLeast)
	}
}

func TestEqualRowsHaveDifferentEventIDs(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.set("PAGE_SIZE=2")
		for range 5 {
			f.insert(1, "10:00:00")
		}
		ids := f.eventIDs(5)
		f.insert(1, "10:00:00")
		f.expectDifferent(append(ids, f.eventIDs(1)...), 6)
	})
}

func TestARowThatChangesBackSharesNoEventID(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.insert(1, "10:00:00")
		ids := f.eventIDs(1)
		for _, change := range []string{"id = 2", "id = 1", "id = 2", "at = '2025-10-26 10:00:01'", "at = '2025-10-26 10:00:00'", "at = NULL"} {
			f.Exec("UPDATE t SET " + change)
			ids = append(ids, f.eventIDs(1)...)
		}
		f.expectDifferent(ids, 3)
	})
}

func TestAStreamSendsARowThatChangesBack(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.insert(1, "10:00:00")
		source := f.start()
		var ids []event.ID
		for _, step := range []struct{ want, next int }{{1, 2}, {2, 1}, {1, 2}, {2, 2}} {
			messages, err := source.Take(1, 20*time.Second)
			f.expect(f.ids(messages, err), step.want)
			if id := messages[0].ID; !id.IsZero() {
				ids = append(ids, id)
			}
			f.Exec(fmt.Sprint("UPDATE t SET id = ", step.next))
		}
		f.expectNoMore(source)
		f.expectDifferent(ids, 2)
	})
}

func TestRowsThatEveryQueryRepeatsHaveNoEventID(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.untrack("SELECT * FROM t")
		f.insert(1, "10:00:00")
		if ids := append(f.eventIDs(1), f.eventIDs(1)...); len(ids) > 0 {
			f.t.Errorf("they have the ids %s", ids)
		}
	})
}
