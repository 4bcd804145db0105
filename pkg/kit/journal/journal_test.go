package journal_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/numastash/numastash/pkg/kit/journal"
	"github.com/numastash/numastash/pkg/retry"
)

var errDown = errors.New("it is down")

// world is a store and a destination, in a bubble of fake time.
type world struct {
	t       *testing.T
	store   *memory
	options journal.Options

	mu      sync.Mutex
	objects []string // as prefix:events
	refuse  func(*journal.Object) error
}

type process struct {
	*journal.Journal
	*link
}

func inWorld(t *testing.T, rotation journal.Rotation, scenario func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, store: &memory{blobs: map[string]blob{}}}
		w.options = journal.Options{
			Format: []byte(`""`), Rotation: rotation, MaxBytes: 1 << 30, StaleAfter: 2 * time.Minute, Upload: w.upload, Log: slog.New(slog.DiscardHandler),
		}
		scenario(w)
	})
}

func (w *world) upload(ctx context.Context, object *journal.Object) error {
	var content string
	err := object.Read(ctx, func(events []byte) error { content += string(events); return nil })
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil && w.refuse != nil {
		err = w.refuse(object)
	}
	if err == nil && content != "" {
		w.objects = append(w.objects, strings.Trim(string(object.Format), `"`)+object.Prefix+":"+content)
	}
	return err
}

func (w *world) failUploads(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.refuse = func(*journal.Object) error { return err }
}

func (w *world) start(replica int) process {
	options, own := w.options, &link{memory: w.store}
	options.Store, options.Replica = own, replica
	p := process{journal.Open(options), own}
	synctest.Wait()
	return p
}

// kill leaves the store as it is.
func (p process) kill() {
	p.set(&p.down, retry.Misconfigured(errDown))
	_ = p.Close()
}

// offer takes events as prefix:text.
func (p process) offer(events ...string) error {
	var batch journal.Batch
	for i, e := range events {
		prefix, text, _ := strings.Cut(e, ":")
		batch.Add(prefix, i, []byte(text))
	}
	return p.Write(context.Background(), &batch)
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Error(err)
	}
}

func (w *world) expect(after time.Duration, segments int, objects ...string) {
	w.t.Helper()
	time.Sleep(after)
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	if slices.Sort(w.objects); !slices.Equal(w.objects, objects) || len(w.store.names(".segment")) != segments {
		w.t.Errorf("got the objects %q and the blobs %q, want %q and %d segments", w.objects, w.store.names(""), objects, segments)
	}
}

func (w *world) expectError(err error, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			w.t.Errorf("got %v, want one error with %q", err, part)
		}
	}
}

func TestSize(t *testing.T) {
	inWorld(t, journal.Rotation{Bytes: 6}, func(w *world) {
		p := w.start(0)
		w.must(p.offer("a:11", "b:22", "a:33"))
		w.expect(time.Hour, 1)
		w.must(p.offer("a:44", "a:55", "a:66666", "a:7777777", "a:8"))
		w.expect(0, 2, "a:113344", "a:55", "a:66666", "a:7777777")
		w.must(p.Close())
		w.expect(0, 0, "a:113344", "a:55", "a:66666", "a:7777777", "a:8", "b:22")
		if left := w.store.names(""); len(left) > 0 {
			t.Errorf("%q are left", left)
		}
	})
}

func TestTimes(t *testing.T) {
	inWorld(t, journal.Rotation{Age: 10 * time.Minute, Idle: 4 * time.Minute}, func(w *world) {
		p := w.start(0)
		w.must(p.offer("busy:1", "quiet:1"))
		w.expect(3*time.Minute, 1)
		w.must(p.offer("busy:2"))
		w.expect(time.Minute-1, 2)
		w.expect(1, 2, "quiet:1")
		w.expect(2*time.Minute, 2, "quiet:1")
		w.must(p.offer("busy:3"))
		w.expect(3*time.Minute, 3, "quiet:1")
		w.must(p.offer("busy:4"))
		w.expect(time.Minute-1, 4, "quiet:1")
		w.expect(1, 0, "busy:1234", "quiet:1")
		w.must(p.Close())
	})
}

func TestOwnSegmentsAreAdoptedAtOnceInTheirOwnFormat(t *testing.T) {
	inWorld(t, journal.Rotation{}, func(w *world) {
		for _, replica := range []int{1, 10} {
			w.options.Format = []byte(`"old-"`)
			p := w.start(replica)
			w.must(errors.Join(p.offer("a:"+strconv.Itoa(replica)), p.offer("a:!")))
			p.kill()
		}
		w.options.Format = []byte(`"new-"`)
		p := w.start(1)
		w.must(p.offer("a:2"))
		w.expect(0, 3, "old-a:1!")
		w.must(p.Close())
		w.expect(0, 2, "new-a:2", "old-a:1!")
	})
}

func TestOnlyASilentReplicaIsAdoptedAndByOne(t *testing.T) {
	inWorld(t, journal.Rotation{}, func(w *world) {
		lost, first := w.start(2), w.start(0)
		w.must(lost.offer("a:1"))
		time.Sleep(time.Second)
		second := w.start(1)
		w.expect(time.Hour, 1)
		lost.kill()
		w.failUploads(errDown) // so that the adoption lasts
		w.expect(time.Hour, 1)
		var adopters sync.Map
		w.mu.Lock()
		w.refuse = func(object *journal.Object) error { adopters.Store(object, true); return errDown }
		w.mu.Unlock()
		w.expect(time.Minute, 1)
		count := 0
		adopters.Range(func(any, any) bool { count++; return true })
		w.failUploads(nil)
		w.expect(time.Minute, 0, "a:1")
		if alive := w.store.names(".alive"); len(alive) != 2 || count != 1 {
			t.Errorf("%d replicas adopted it, and the heartbeats are %q", count, alive)
		}
		w.must(errors.Join(first.Close(), second.Close()))
	})
}

func TestAPieceWhoseSegmentIsGoneIsSkipped(t *testing.T) {
	inWorld(t, journal.Rotation{}, func(w *world) {
		cutOff, other := w.start(0), w.start(1)
		w.must(cutOff.offer("a:1", "b:1"))
		cutOff.set(&cutOff.down, errDown)
		w.expect(3*time.Minute, 0, "a:1", "b:1")
		cutOff.set(&cutOff.down, nil)
		w.must(errors.Join(cutOff.offer("a:2"), cutOff.Close(), other.Close()))
		w.expect(0, 0, "a:1", "a:2", "b:1")
	})
}

func TestASegmentThatWasNotAnsweredForIsDropped(t *testing.T) {
	inWorld(t, journal.Rotation{}, func(w *world) {
		p := w.start(0)
		p.set(&p.losesReplies, errDown)
		w.expectError(p.offer("a:1"), "STATE_URL: it is down")
		p.set(&p.losesReplies, nil)
		w.must(errors.Join(p.offer("a:1"), p.Close()))
		w.expect(0, 0, "a:1")
	})
}

func TestFullJournal(t *testing.T) {
	inWorld(t, journal.Rotation{}, func(w *world) {
		w.options.MaxBytes = 9000
		w.failUploads(errDown)
		p := w.start(0)
		w.must(errors.Join(p.offer("a:1"), p.offer("a:2")))
		w.expectError(p.offer("a:3"), "the journal is full (JOURNAL_MAX_BYTES), since uploads fail: it is down")
		w.failUploads(nil)
		w.expect(10*time.Second, 0, "a:12")
		w.must(errors.Join(p.offer("a:3"), p.offer("a:4"), p.offer("a:5"))) // uploads that work make room in time
		w.expect(0, 1, "a:12", "a:34")
		w.must(p.Close())
	})
}

func TestRefusedObjectsHoldUpNoOthers(t *testing.T) {
	inWorld(t, journal.Rotation{Bytes: 1}, func(w *world) {
		w.refuse = func(object *journal.Object) error { return map[string]error{"bad": errDown}[object.Prefix] }
		p := w.start(0)
		w.must(errors.Join(p.offer(slices.Repeat([]string{"bad:1"}, 9)...), p.offer("good:1")))
		w.expect(time.Minute, 1, "good:1")
		p.kill()
	})
}

func TestCloseSaysWhatStays(t *testing.T) {
	for cause, wait := range map[error]time.Duration{errDown: 20 * time.Second, retry.Misconfigured(errDown): 0} {
		inWorld(t, journal.Rotation{}, func(w *world) {
			w.failUploads(cause)
			p, start := w.start(0), time.Now()
			w.must(p.offer("a:1"))
			if w.expectError(p.Close(), "stay in the journal memory/journal", "it is down"); time.Since(start) != wait {
				t.Errorf("it took %s, want %s", time.Since(start), wait)
			}
			w.failUploads(nil)
			w.must(w.start(0).Close())
			w.expect(0, 0, "a:1")
		})
	}
}

func TestUnreadableSegmentsStay(t *testing.T) {
	for name, c := range map[string]struct {
		spoil   func([]byte) []byte
		want    string
		objects []string
	}{
		"newer":         {func(b []byte) []byte { return bytes.Replace(b, []byte("segment 1"), []byte("segment 2"), 1) }, "format version 2", []string{"a:3"}},
		"empty":         {func([]byte) []byte { return nil }, "damaged", []string{"a:3"}},
		"in the header": {func(b []byte) []byte { return bytes.Replace(b, []byte(`"b"`), []byte(`"c"`), 1) }, "damaged", []string{"a:3"}},
		"longer":        {func(b []byte) []byte { return append(b, 'x') }, "damaged", []string{"a:3"}},
		"in a piece":    {func(b []byte) []byte { return append(b[:len(b)-1], 'x') }, "damaged", []string{"a:13"}},
		"cut short":     {func(b []byte) []byte { return b[:len(b)-1] }, "damaged", []string{"a:13"}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, journal.Rotation{}, func(w *world) {
				p := w.start(0)
				w.must(errors.Join(p.offer("a:1", "b:2"), p.offer("a:3")))
				p.kill()
				spoilt := w.store.names(".segment")[0]
				w.store.blobs[spoilt] = blob{c.spoil(w.store.blobs[spoilt].data), w.store.blobs[spoilt].modified}
				p = w.start(0)
				w.expect(time.Hour, 1, c.objects...)
				w.expectError(p.Close(), spoilt, c.want)
			})
		})
	}
}

func TestNothingIsLostByKills(t *testing.T) {
	for seed := range uint64(20) {
		inWorld(t, journal.Rotation{Bytes: 200, Age: time.Minute}, func(w *world) {
			random, count := rand.New(rand.NewPCG(seed, 0)), 0
			replicas := []process{w.start(0), w.start(1)}
			for range 30 {
				i, batch := random.IntN(2), []string{}
				for range random.IntN(200) { // a header may be longer than the first read
					batch, count = append(batch, fmt.Sprintf("p%d:%d,", random.IntN(1+int(seed*seed)), count)), count+1
				}
				w.must(replicas[i].offer(batch...))
				w.failUploads([]error{nil, nil, errDown}[random.IntN(3)])
				if time.Sleep(time.Duration(random.IntN(40)) * time.Second); random.IntN(5) == 0 {
					replicas[i].kill()
					replicas[i] = w.start(i)
				}
			}
			w.failUploads(nil)
			replicas[1].kill()
			time.Sleep(5 * time.Minute)
			w.must(replicas[0].Close())
			seen := map[string]bool{}
			for _, object := range w.objects {
				_, content, _ := strings.Cut(object, ":")
				for number := range strings.SplitSeq(strings.TrimSuffix(content, ","), ",") {
					seen[number] = len(content) <= 200
				}
			}
			for n := range count {
				if !seen[strconv.Itoa(n)] {
					w.t.Fatalf("seed %d: the event %d is lost, or its object is too large", seed, n)
				}
			}
			if left := w.store.names(""); len(left) > 0 {
				t.Errorf("seed %d: %q are left", seed, left)
			}
		})
	}
}
