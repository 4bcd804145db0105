package node_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

// variedLines are mostly short. Some need an escape, and some are too long for a scratch or a buffer.
func variedLines(random *rand.Rand, count int) (lines []string) {
	for i := range count {
		size := random.IntN(400)
		if random.IntN(2000) == 0 {
			size = random.IntN(300_000)
		}
		lines = append(lines, fmt.Sprint(i, strings.Repeat(string(rune('a'+i%26)), size), []string{"", `"`, "é"}[i%3]))
	}
	return lines
}

// checkLines looks at both the payload and the field, since those lie in different memory.
func checkLines(t *testing.T, messages []event.Message, want []string) {
	t.Helper()
	e := event.New(event.DefaultLimits)
	for i := range messages {
		var read struct{ Message string }
		if err := errors.Join(json.Unmarshal(messages[i].Payload, &read), e.Reset(&messages[i])); err != nil {
			t.Fatal(err)
		}
		if field := e.Root().Field("message").Text(); read.Message != want[i] || field != want[i] {
			t.Fatalf("%.40q has become %.40q and %.40q", want[i], read.Message, field)
		}
	}
}

func TestMemoryIsReusedOnlyBehindAcknowledgements(t *testing.T) {
	type held struct {
		node.Batch
		lines []string
	}
	for _, reuses := range []bool{true, false} {
		random := rand.New(rand.NewPCG(1, 2))
		lines := variedLines(random, 60_000)
		feed := newFeed(t, "line", func(ctx context.Context, out *node.Output) error {
			for some := range slices.Chunk(lines, 7000) {
				stream := codec.Stream{Reader: strings.NewReader(strings.Join(some, "\n"))}
				if _, err := out.Decode(ctx, node.Input{Stream: stream, IsAtHand: len(some[0])%2 == 0}); err != nil {
					return err
				}
			}
			return nil
		})
		if reuses {
			feed.ReuseMemory()
		}
		var unacked []held
		places, repeats := map[*byte]bool{}, 0
		for rest := lines; len(rest) > 0; {
			batch, err := feed.Read(t.Context(), 1+random.IntN(700), time.Minute)
			if err != nil {
				t.Fatal(err)
			}
			for _, m := range batch.Messages {
				if places[&m.Payload[0]] {
					repeats++
				}
				places[&m.Payload[0]] = true
			}
			unacked, rest = append(unacked, held{batch, rest}), rest[len(batch.Messages):]
			for len(unacked) > 10 || len(rest) == 0 && len(unacked) > 0 {
				i := random.IntN(len(unacked))
				checkLines(t, unacked[i].Messages, unacked[i].lines)
				unacked[i].Ack()
				unacked = slices.Delete(unacked, i, i+1)
			}
		}
		if _, err := feed.Read(t.Context(), 1, time.Minute); !errors.Is(err, io.EOF) || repeats > 0 != reuses {
			t.Errorf("with reuse %v, %d payloads lay where others had, and the end is %v", reuses, repeats, err)
		}
	}
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only sets aside what pools hold
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// The first batch is never acknowledged, as when the sink of a rare branch is down.
func TestMemoryThatCannotBeReusedYetIsBounded(t *testing.T) {
	const inputBytes = 128 << 20
	for name, filler := range map[string]string{"lines": "x", "no records": " "} {
		block := strings.Repeat(strings.Repeat(filler, 1023)+"\n", 1024)
		before, kept := liveBytes(), 0
		feed := newFeed(t, "line", func(ctx context.Context, out *node.Output) error {
			blocks := []io.Reader{strings.NewReader("first\n")}
			for range inputBytes / len(block) {
				blocks = append(blocks, strings.NewReader(block))
			}
			_, err := out.Decode(ctx, node.Input{Stream: codec.Stream{Reader: io.MultiReader(blocks...)}})
			kept = liveBytes() - before
			return err
		})
		feed.ReuseMemory()
		_, err := feed.Read(t.Context(), 1, time.Minute)
		for err == nil {
			var batch node.Batch
			if batch, err = feed.Read(t.Context(), 500, time.Minute); err == nil {
				batch.Ack()
			}
		}
		if !errors.Is(err, io.EOF) || kept > inputBytes/2 {
			t.Errorf("with %s, %d MiB are kept, and the end is %v", name, kept>>20, err)
		}
	}
}

func TestAListenersConnectionsShareMemoryThatIsReused(t *testing.T) {
	const senders, each = 12, 4000
	message := event.Path("message")
	layout := event.NewLayout(message, event.Path("copy"))
	var read sourceFunc = func(ctx context.Context, out *node.Output) error {
		var all errgroup.Group
		for sender := range senders {
			fork := out.Fork(ctx)
			fork.Enrich = func(e *event.Event) {
				_ = layout.Set(e, slices.Repeat([]event.Scalar{{Text: e.Get(message).Text()}}, 2)) // both can be set
			}
			all.Go(func() (err error) {
				for n := 0; n < each && err == nil; n++ {
					if err = fork.Queue(event.Message{Payload: fmt.Appendf(nil, "%d %0200d", sender, n)}); n%(10*sender+7) == 0 {
						err = errors.Join(err, fork.Flush())
					}
				}
				return errors.Join(err, fork.Flush())
			})
		}
		return all.Wait()
	}
	feed := nodetest.StartSource(t, node.DefineSource(node.Info{Name: "l", Codec: "line", Listens: true}, func(_ struct{}, setup *node.Setup) (node.Source, error) {
		setup.Traits.KeepsNothing = true
		return read, nil
	})).Feed
	feed.ReuseMemory()
	var unacked []node.Batch
	random, seen, places := rand.New(rand.NewPCG(3, 4)), map[string]bool{}, map[*byte]bool{}
	for ended := false; !ended || len(unacked) > 0; {
		batch, err := feed.Read(t.Context(), 500, time.Minute)
		if ended = err != nil; !ended {
			unacked = append(unacked, batch)
		}
		if len(unacked) > 20 || ended && len(unacked) > 0 {
			i := random.IntN(len(unacked))
			for _, m := range unacked[i].Messages {
				var fields struct{ Message, Copy string }
				if err := json.Unmarshal(m.Payload, &fields); err != nil || fields.Message != fields.Copy {
					t.Fatalf("a payload has become %s", m.Payload)
				}
				seen[fields.Copy], places[&m.Payload[0]] = true, true
			}
			unacked[i].Ack()
			unacked = slices.Delete(unacked, i, i+1)
		}
	}
	if len(seen) != senders*each || len(places) == len(seen) {
		t.Errorf("%d different events lay in %d places", len(seen), len(places))
	}
}
