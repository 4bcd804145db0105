package test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

// chaos kills pods' processes and cuts servers off. Its choices follow from a seed; the moments
// at which they strike depend on timing too.
type chaos struct {
	t     *testing.T
	seed  uint64
	pods  uint64
	gates []*testserver.Gate
	// packEvents is that setting of all sources.
	packEvents int
	log        *testkit.SharedText

	outage               sync.Mutex // held while a gate is shut
	ended                atomic.Bool
	kills, outages, cuts atomic.Int64
}

func newChaos(t *testing.T, seed uint64, packEvents int, gates ...*testserver.Gate) *chaos {
	c := &chaos{t: t, seed: seed, packEvents: packEvents, gates: gates, log: &testkit.SharedText{}}
	t.Cleanup(func() {
		if log := c.log.String(); t.Failed() {
			t.Log("the end of the nodes' log:\n", log[max(0, len(log)-6000):])
		}
	})
	return c
}

func (c *chaos) whileCalm(do func()) {
	c.outage.Lock()
	defer c.outage.Unlock()
	do()
}

func (c *chaos) end() {
	c.whileCalm(func() { c.ended.Store(true) })
}

func (c *chaos) report() faultReport {
	return faultReport{kills: int(c.kills.Load()), outages: int(c.outages.Load()), cuts: int(c.cuts.Load())}
}

func (c *chaos) cutOff(random *rand.Rand) {
	gate, bytes := c.gates[random.IntN(len(c.gates))], random.IntN(2)*(1+random.IntN(3000))
	length := 300*time.Millisecond + time.Duration(random.Int64N(int64(time.Second)))
	if !c.outage.TryLock() {
		return
	}
	if gate.DownAfter(bytes); bytes == 0 {
		gate.SetDown(true)
	}
	time.AfterFunc(length, func() {
		defer c.outage.Unlock()
		if gate.IsDown() {
			c.outages.Add(1)
			c.cuts.Add(int64(min(bytes, 1)))
		}
		gate.SetDown(false)
	})
}

// pod plays Numaflow between a source and a sink.
type pod struct {
	*chaos
	source  *harness.Source
	sink    *harness.Sink
	random  *rand.Rand
	strikes sync.WaitGroup
	stored  int
	gone    atomic.Bool
	// faultEvery is how many events are read between two faults.
	faultEvery int
}

// A batch has so many events at most, in packs or not.
const faultBatchEvents = 250

func (c *chaos) newPod(source, sink harness.Command) *pod {
	c.pods++
	p := &pod{chaos: c, random: rand.New(rand.NewPCG(c.seed, c.pods)), faultEvery: 2500}
	source.Stderr, sink.Stderr = c.log, c.log
	source.Env[node.PackEvents] = strconv.Itoa(c.packEvents)
	var err error
	p.source, err = harness.StartSource(c.t.Context(), source)
	testkit.Check(c.t, err)
	c.t.Cleanup(func() { _ = p.source.Close() }) // the objects tell whether all went well
	p.sink, err = harness.StartSink(c.t.Context(), sink, wire.Sink)
	testkit.Check(c.t, err)
	c.t.Cleanup(func() { _ = p.sink.Close() })
	return p
}

func (p *pod) run(ctx context.Context, stored func(payload []byte), isDone func() bool) {
	defer p.strikes.Wait()
	for sinceFault := 0; ctx.Err() == nil && !isDone(); {
		messages, offsets, err := p.source.Read(ctx, faultBatchEvents/p.packEvents, 100*time.Millisecond)
		events := unpacked(p.t, messages...)
		if sinceFault += len(events); err == nil && sinceFault >= p.faultEvery && !p.ended.Load() {
			if sinceFault = 0; p.strike() {
				continue
			}
		}
		if err == nil && len(messages) > 0 {
			err = p.write(ctx, messages)
		}
		if err == nil && len(messages) > 0 {
			for _, m := range events {
				stored(m.Payload)
			}
			p.stored += len(events)
			err = p.source.Ack(ctx, offsets...)
		}
		if err != nil && ctx.Err() == nil {
			p.t.Error(err)
			return
		}
	}
}

// strike makes a fault, and reports whether the batch in hand is gone with it.
func (p *pod) strike() (lostBatch bool) {
	if p.random.IntN(3) == 0 {
		p.cutOff(p.random)
	}
	victim, delay := []*harness.Process{&p.source.Process, &p.sink.Process}[p.random.IntN(2)], time.Duration(p.random.IntN(30_000))*time.Microsecond
	if p.random.IntN(2) == 0 { // one container, in the middle of whatever it does
		p.strikes.Go(func() {
			time.Sleep(delay)
			p.kill(victim)
		})
		return false
	}
	time.Sleep(30*time.Millisecond + delay) // the whole pod, with what Numaflow holds
	p.kill(&p.source.Process, &p.sink.Process)
	return true
}

func (p *pod) kill(processes ...*harness.Process) {
	for _, process := range processes {
		if process.Kill() {
			p.kills.Add(1)
		}
	}
}

func (p *pod) write(ctx context.Context, batch []event.Message) error {
	for batch = slices.Clone(batch); len(batch) > 0; {
		results, err := p.sink.Write(ctx, batch)
		if err != nil {
			return err
		}
		failed := batch[:0]
		for i, result := range results {
			if result.Status != node.Stored {
				failed = append(failed, batch[i])
			}
		}
		batch = failed
	}
	return nil
}

func (p *pod) isExhausted(ctx context.Context) bool {
	pending, err := p.source.Pending(ctx)
	return err == nil && pending == 0
}

func (p *pod) killForGood() {
	p.kill(&p.source.Process, &p.sink.Process)
	p.gone.Store(true)
}

func (p *pod) isGone() bool {
	return p.gone.Load()
}
