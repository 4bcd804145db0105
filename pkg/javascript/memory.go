package javascript

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/dop251/goja"
)

const (
	lookInterval = 10 * time.Millisecond // most runs are over long before the first look
	leastGrowth  = 256 << 20
	ceilingHolds = time.Minute
)

// ceiling is the heap's size at which a run was last stopped. Without it, what one runaway
// leaves behind would raise the next one's limit.
type ceiling struct {
	bytes int
	until time.Time
}

// runWatched runs the script, and interrupts one that runs away with the memory.
func (r *run) runWatched() (goja.Value, error) {
	ended := make(chan struct{})
	defer close(ended)
	defer time.AfterFunc(lookInterval, func() { r.watchMemory(ended) }).Stop()
	return r.vm.RunProgram(r.code)
}

// watchMemory watches the whole heap, since goja keeps no account of its own. A script may always
// double it, so that a large input is not refused for its size.
func (r *run) watchMemory(ended <-chan struct{}) {
	before := heapBytes()
	limit := before + max(leastGrowth, 4*r.setup.MaxRecordBytes, before)
	for live, ticks := 0, time.Tick(lookInterval); ; {
		select {
		case <-ended:
			return
		case <-ticks:
		}
		if last := r.ceiling.Load(); last != nil && time.Now().Before(last.until) {
			limit = min(limit, last.bytes)
		}
		if heapBytes() <= max(limit, live+live/4) {
			continue
		}
		runtime.GC() // it may all be garbage
		if live = heapBytes(); live > limit {
			r.ceiling.Store(&ceiling{limit, time.Now().Add(ceilingHolds)})
			r.vm.Interrupt(fmt.Errorf("memory grew past the limit of %d MiB, which rises with NUMASTASH_MAX_RECORD_BYTES", limit>>20))
			return
		}
	}
}

func heapBytes() int {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
