package conformance

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/harness"
)

// Origin is a new, empty origin, and the source that reads it in the order of adding.
type Origin struct {
	// Command gets MODE and STATE_ variables from the suite. It should poll and commit often.
	Command harness.Command
	// Add may be given one record several times.
	Add func(records []string)
	// Outage is nil if the origin cannot be down.
	Outage Outage
	// ReadOnce marks an origin that cannot be read again, such as a pipe. End closes it.
	ReadOnce bool
	End      func()
	// GivesIDs says that every event must have an id. Without it, the ids that there are must still be right.
	GivesIDs bool
}

// Source runs the suite. It makes an origin for each scenario.
func Source(t *testing.T, newOrigin func(t *testing.T) Origin) {
	runAtOnce(t, map[string]func(*reader){
		"a batch ends when all is acknowledged in any order": batchEnds,
		"a nacked message comes again":                       nackedComesAgain,
		"a stream gives what comes later":                    streamGoesOn,
		"a slow consumer misses nothing":                     slowConsumer,
		"a kill repeats what follows the first gap":          killAfterGap,
		"after a kill the ids are the same and all differ":   sameIDs,
		"a clean stop repeats nothing":                       cleanStop,
		"an origin that is down loses nothing":               originDown,
	}, func(t *testing.T) *reader {
		return &reader{Origin: newOrigin(t), t: t, state: t.TempDir(), seen: map[harness.Offset]int{}}
	})
}

type reader struct {
	Origin
	t      *testing.T
	state  string
	source *harness.Source
	seen   map[harness.Offset]int
}

func (r *reader) start(mode string) {
	r.t.Helper()
	var err error
	r.source, err = harness.StartSource(r.t.Context(), prepare(r.t, r.Command, map[string]string{
		config.Prefix(r.Command.Args[1]) + "MODE": mode, "STATE_URL": "file://" + r.state, "STATE_INTERVAL": "20ms",
	}))
	check(r.t, err)
	source := r.source
	r.t.Cleanup(func() { _ = source.Close() }) // cleanStop checks how it ends
}

func (r *reader) readOnce(count int, within time.Duration) (numbers []int, offsets []harness.Offset) {
	r.t.Helper()
	messages, offsets, err := r.source.Read(r.t.Context(), count, within)
	check(r.t, err)
	if len(messages) > count {
		r.t.Fatalf("a read of %d gave %d", count, len(messages))
	}
	for i, m := range messages {
		n := numberOf(r.t, string(m.Payload))
		if earlier, repeated := r.seen[offsets[i]]; repeated && earlier != n {
			r.t.Fatalf("the records %d and %d have one offset, so Numaflow would drop the second", earlier, n)
		}
		r.seen[offsets[i]], numbers = n, append(numbers, n)
	}
	return numbers, offsets
}

// expect reads exactly the records from one number up to another.
func (r *reader) expect(from, to int) (offsets []harness.Offset) {
	r.t.Helper()
	for deadline := time.Now().Add(timeout); from < to; {
		numbers, more := r.readOnce(min(to-from, 500), 100*time.Millisecond)
		for _, n := range numbers {
			if n != from {
				r.t.Fatalf("got the record %d, want %d", n, from)
			}
			from++
		}
		offsets = append(offsets, more...)
		if time.Now().After(deadline) {
			r.t.Fatalf("the record %d does not come", from)
		}
	}
	return offsets
}

func (r *reader) expectNothing() {
	r.t.Helper()
	if numbers, _ := r.readOnce(500, shortWait); len(numbers) > 0 {
		r.t.Fatalf("got %d records more, the first %d", len(numbers), numbers[0])
	}
}

func (r *reader) ack(offsets ...harness.Offset) {
	r.t.Helper()
	check(r.t, r.source.Ack(r.t.Context(), offsets...))
}

func (r *reader) pending() int64 {
	r.t.Helper()
	pending, err := r.source.Pending(r.t.Context())
	check(r.t, err)
	return pending
}

// letRun waits in steps that the source must answer, so that a stall uses up only one.
func (r *reader) letRun(length time.Duration) {
	r.t.Helper()
	const step = shortWait / 4
	for range length / step {
		time.Sleep(step)
		r.pending()
	}
}

func (r *reader) needsRereading() {
	if r.ReadOnce {
		r.t.Skip("this origin can be read only once")
	}
}

func batchEnds(r *reader) {
	r.Add(records(0, 700))
	r.Add(records(700, 1500))
	if r.End != nil {
		r.End()
	}
	r.start("batch")
	offsets := r.expect(0, 1500)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(offsets), func(i, j int) { offsets[i], offsets[j] = offsets[j], offsets[i] })
	for some := range slices.Chunk(offsets[1:], 100) {
		r.ack(some...)
	}
	r.expectNothing()
	if r.pending() == 0 {
		r.t.Fatal("Pending is 0 while a message is not acknowledged")
	}
	r.ack(offsets[0])
	for deadline := time.Now().Add(timeout); r.pending() != 0; r.expectNothing() {
		if time.Now().After(deadline) {
			r.t.Fatal("Pending does not reach 0")
		}
	}
}

func nackedComesAgain(r *reader) {
	r.Add(records(0, 10))
	r.start("streaming")
	offsets := r.expect(0, 10)
	r.ack(slices.Concat(offsets[:3], offsets[6:])...)
	check(r.t, r.source.Nack(r.t.Context(), offsets[3:6]...))
	if again := r.expect(3, 6); !slices.Equal(again, offsets[3:6]) {
		r.t.Errorf("the offsets %v came again as %v", offsets[3:6], again)
	}
	r.expectNothing()
}

func streamGoesOn(r *reader) {
	r.Add(records(0, 5))
	r.start("streaming")
	r.ack(r.expect(0, 5)...)
	r.expectNothing()
	r.Add(records(5, 10))
	r.ack(r.expect(5, 10)...)
	r.expectNothing()
}

func slowConsumer(r *reader) {
	r.Add(records(0, 6000))
	r.start("streaming")
	held := r.expect(0, 3)
	time.Sleep(3 * shortWait)
	r.ack(r.expect(3, 6000)...)
	r.ack(held...)
	r.expectNothing()
}

func killAfterGap(r *reader) {
	r.needsRereading()
	r.Add(records(0, 1000))
	r.start("streaming")
	r.ack(r.expect(0, 1000)...)
	r.Add(records(1000, 3000))
	offsets := r.expect(1000, 3000)
	r.ack(slices.Delete(offsets, 10, 11)...)
	r.letRun(5 * shortWait) // time for a checkpoint that is right, or for one that is wrong
	r.source.Kill()
	var first []int
	for deadline := time.Now().Add(timeout); len(first) == 0 && time.Now().Before(deadline); {
		first, _ = r.readOnce(1, shortWait)
	}
	if len(first) == 0 || first[0] < 1000 || first[0] > 1010 {
		r.t.Fatalf("it resumes at %v, want 1000 to 1010", first)
	}
	r.expect(first[0]+1, 3000)
}

// idsThrough reads up to the record with that number, which must be the last.
func (r *reader) idsThrough(last int) (ids []event.ID, offsets []harness.Offset) {
	r.t.Helper()
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); {
		messages, more, err := r.source.Read(r.t.Context(), 500, 100*time.Millisecond)
		check(r.t, err)
		offsets = append(offsets, more...)
		for _, m := range messages {
			ids = append(ids, m.ID)
			if numberOf(r.t, string(m.Payload)) == last {
				return ids, offsets
			}
		}
	}
	r.t.Fatalf("the record %d does not come", last)
	return nil, nil
}

func sameIDs(r *reader) {
	r.needsRereading()
	const last, acknowledged = 1999, 1010
	r.Add(records(0, 1000))
	r.Add(slices.Concat(records(1000, 1500), []string{"1500", "1500"}, records(1500, last+1)))
	r.start("streaming")
	before, offsets := r.idsThrough(last)
	if len(before) != last+3 {
		r.t.Fatalf("got %d records, want %d", len(before), last+3)
	}
	places := map[event.ID]int{}
	for i, id := range before {
		if id.IsZero() && r.GivesIDs {
			r.t.Fatalf("the event %d has no id", i)
		}
		if earlier, isTaken := places[id]; isTaken && !id.IsZero() {
			r.t.Fatalf("the events %d and %d have one id, so a window would drop the second", earlier, i)
		}
		places[id] = i
	}
	r.ack(offsets[:acknowledged]...)
	time.Sleep(2 * shortWait) // time for a checkpoint
	r.source.Kill()
	after, _ := r.idsThrough(last)
	if len(after) < len(before)-acknowledged || len(after) > len(before) {
		r.t.Fatalf("%d of %d records came again, of which %d were acknowledged", len(after), len(before), acknowledged)
	}
	for i, id := range before[len(before)-len(after):] {
		if after[i] != id {
			r.t.Fatalf("the event %d after the kill has the id %s, and had %s", i, after[i], id)
		}
	}
}

func cleanStop(r *reader) {
	r.needsRereading()
	r.Add(records(0, 1200))
	r.start("streaming")
	r.ack(r.expect(0, 1200)...)
	check(r.t, r.source.Close())
	r.Add(records(1200, 1210))
	r.start("streaming")
	r.expect(1200, 1210)
}

func originDown(r *reader) {
	if r.Outage == nil {
		r.t.Skip("this origin cannot be down")
	}
	r.Add(records(0, 20_000))
	r.Outage.SetDown(true)
	r.start("streaming")
	r.expectNothing()
	r.Outage.SetDown(false)
	// Repeats are allowed here: a consumer group may be formed anew.
	missing := 20_000
	got := make([]bool, missing)
	for deadline, cuts := time.Now().Add(timeout), 0; missing > 0; cuts++ {
		if cuts < 3 {
			r.Outage.DownAfter(15_000)
		}
		for start := time.Now(); time.Since(start) < 2*shortWait && missing > 0; {
			numbers, offsets := r.readOnce(500, 50*time.Millisecond)
			for _, n := range numbers {
				if !got[n] {
					got[n], missing = true, missing-1
				}
			}
			r.ack(offsets...)
		}
		r.Outage.SetDown(false)
		if time.Now().After(deadline) {
			r.t.Fatalf("%d records do not come, the first %d", missing, slices.Index(got, false))
		}
	}
}
