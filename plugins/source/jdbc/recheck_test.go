package jdbc

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testserver"
)

func (f *fixture) trackID() {
	f.set("STATEMENT=SELECT * FROM t WHERE id > :sql_last_value", "TRACKING_COLUMN=id", "TRACKING_COLUMN_TYPE=")
}

// later runs a batch for each of the hours.
func (f *fixture) later(hours ...int) (ids []int) {
	for _, hour := range hours {
		f.variables["NUMASTASH_NOW"] = time.Date(2026, 5, 1, hour, 0, 0, 0, time.UTC).Format(time.RFC3339)
		ids = append(ids, f.batch()...)
	}
	return ids
}

func TestLateCommitBehindManyRows(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.trackID()
		commit := func() { f.insert(1, "09:00:00") } // SQLite has one writer at a time
		if f.Product != testserver.SQLite {
			slow, err := f.DB.Begin()
			f.check(err)
			_, err = slow.Exec("INSERT INTO t VALUES (1, NULL)")
			f.check(err)
			commit = func() { f.check(slow.Commit()) }
		}
		f.insertTies(2, 12_000, "09:00:00")
		source := f.start()
		f.expect(f.take(source, 11_999), series(2, 12_000)...)
		commit()
		f.expect(f.take(source, 1), 1)
		f.expectNoMore(source)
		f.check(source.Close())
		f.expect(f.batch())
	})
}

func TestRowOlderThanTheOverlap(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.insert(1, "08:00:00")
		f.insert(2, "09:06:00")
		f.expect(f.batch(), 1, 2)
		f.insert(3, "09:00:00")
		f.insert(4, "07:00:00")
		f.expect(f.batch(), 3, 4)
		f.expect(f.batch())
		f.Exec("DELETE FROM t WHERE id = 3") // so that the number of rows stays
		f.insert(5, "09:00:00.5")
		f.expect(f.batch(), 5)
		f.insert(6, "08:00:00")
		f.expect(f.batch(), 1, 6) // the stated cost
		f.expect(f.batch())
		f.set("RECHECK_ROWS=0")
		f.insert(7, "08:30:00")
		f.expect(f.batch())
	})
}

func TestStrayIDHidesNothing(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.trackID()
		f.insert(1, "09:00:00")
		f.insert(999_999, "09:00:00")
		f.expect(f.later(1, 2, 3), 1, 999_999)
		for id := 2; id < 3000; id += 1000 {
			f.insertTies(id, id+999, "09:00:00")
			f.expect(f.later(4, 5), series(id, id+999)...)
		}
	})
}

func TestRowsWithoutATrackingValueArriveOnce(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.Exec("INSERT INTO t VALUES (1, NULL), (-1, NULL)")
		f.set("STATEMENT=SELECT * FROM t WHERE t.at >= :sql_last_value AND id > 0")
		f.expect(f.batch(), 1)
		f.insert(2, "09:00:00")
		f.Exec("INSERT INTO t VALUES (3, NULL)")
		f.expect(f.batch(), 2, 3)
		f.Exec("UPDATE t SET at = '2025-10-26 10:00:00' WHERE id = 1")
		f.expect(f.batch(), 1)
		f.Exec("INSERT INTO t SELECT n, NULL FROM " + f.Series(10, 10+mostStoredRows))
		f.expect(f.batch(), series(10, 10+mostStoredRows)...)
		f.expect(f.batch())

		f.set("STATEMENT=" + byTime + " AND at IS NOT NULL")
		f.variables["STATE_URL"] = "none"
		f.expect(f.batch(), 1, 2)
	})
}

func TestRowBeyondTheRecheckIsReported(t *testing.T) {
	eachDatabase(t, func(f *fixture) {
		f.trackID()
		f.set("RECHECK_ROWS=100")
		f.insertTies(2, 5000, "09:00:00")
		f.expect(f.later(1, 2, 3, 4), series(2, 5000)...)
		f.insert(1, "09:00:00")
		f.variables["NUMASTASH_NOW"] = "2026-05-02T00:00:00Z"
		got, _ := f.runBatch()
		if !slices.Equal(nodetest.Texts(got), []string{"_sourcefailure"}) || !strings.Contains(got[0].Reason(), "1 of the rows appeared too far behind") {
			f.t.Fatalf("got %s", nodetest.Payloads(got))
		}
		f.expect(f.later(48))
	})
}

// The stored checkpoint is of the ids 1, 2, 4 and 999999, and its floor has reached the last.
func TestVersion1CheckpointGoesOnBelowAStrayID(t *testing.T) {
	f := newFixture(t, testserver.NewSQL(t, testserver.SQLite))
	content, err := os.ReadFile("testdata/version-1/stray-id")
	f.check(err)
	t.Chdir(filepath.Dir(strings.TrimPrefix(f.URL, "sqlite:")))
	f.trackID()
	f.set("CONNECTION_STRING=jdbc:sqlite:test.db")
	f.check(os.MkdirAll(filepath.Dir(f.checkpoint()), 0o700))
	f.check(os.WriteFile(f.checkpoint(), content, 0o600))
	f.Exec("INSERT INTO t VALUES (1, NULL), (2, NULL), (4, NULL), (999999, NULL), (1000000, NULL)")
	f.expect(f.later(5), 1_000_000)
	f.Exec("INSERT INTO t VALUES (3, NULL), (5, NULL)")
	f.expect(f.later(6, 7), 3, 5)
}

func TestIDsInAnyOrderArriveOnce(t *testing.T) {
	t.Parallel()
	f, random := newFixture(t, testserver.NewSQL(t, testserver.SQLite)), rand.New(rand.NewPCG(1, 2))
	f.trackID()
	f.set("PAGE_SIZE=7")
	hour := 0
	for ids := range slices.Chunk(random.Perm(400), 20) {
		for i := range ids {
			ids[i]++
			f.insert(ids[i], "09:00:00")
		}
		hour += random.IntN(2)
		f.expect(f.later(hour), slices.Sorted(slices.Values(ids))...)
		f.Exec(fmt.Sprintf("DELETE FROM t WHERE id = %d", ids[0]))
	}
}

func TestHistoryIsBoundedAndSurvivesACheckpoint(t *testing.T) {
	random, want := rand.New(rand.NewPCG(1, 2)), map[int64]int64{}
	written, cursor, total := history{From: poll.NoCursor}, int64(-1000), int64(0)
	for range 3 * mostRuns {
		cursor += 1 + random.Int64N(2)
		want[cursor] = 1 + random.Int64N(2)
		total += want[cursor]
		written.add(cursor, want[cursor], 1e9)
	}
	var read history
	stored, err := json.Marshal(written)
	if err != nil || json.Unmarshal(stored, &read) != nil || len(read.Recent.runs) >= mostRuns || read.Older+read.Recent.rows != total {
		t.Fatalf("%d runs have %d and %d of %d rows: %v", len(read.Recent.runs), read.Older, read.Recent.rows, total, err)
	}
	for at := read.From; at < cursor+5; at++ {
		if got := read.Recent.rowsAt(at); got != want[at] {
			t.Fatalf("%d has %d rows, want %d", at, got, want[at])
		}
	}
}
