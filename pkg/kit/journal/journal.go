// Package journal lets a sink acknowledge each small batch at once, and still upload large objects.
//
// A batch is stored as one immutable segment, whose pieces belong to objects. An object is only a
// list of pieces until it is closed and uploaded. A segment is deleted when all its pieces are
// uploaded, so a kill may repeat events but loses none.
package journal

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/numastash/numastash/pkg/retry"
	"github.com/numastash/numastash/pkg/state"
)

// Options say where a journal is, and what becomes of its events.
type Options struct {
	Store   state.Store
	Replica int
	// Format is what Upload needs to know of this process's events. It is stored with them.
	Format   json.RawMessage
	Rotation Rotation
	MaxBytes int
	// StaleAfter is how long a writer may be silent before any replica uploads its segments.
	StaleAfter time.Duration
	// Upload stores an object, whole or not at all. It is called for several at once, and again after an error.
	Upload func(ctx context.Context, object *Object) error
	Log    *slog.Logger
	// CountRetry, if set, is told of each upload or deletion that will be tried again.
	CountRetry func()
}

// ErrFull is wrapped by the error for a batch that does not fit.
var ErrFull = errors.New("the journal is full")

const (
	// How long a batch waits for uploads that work but are behind.
	maxWriteWait = 5 * time.Second
	// Kubernetes allows 30 s after SIGTERM.
	maxCloseWait = 20 * time.Second
)

// Journal is one process's use of a journal that replicas share.
type Journal struct {
	options  Options
	writer   string
	warnings rate.Sometimes
	stop     context.CancelFunc
	running  sync.WaitGroup

	// writing is held from cutting a batch until its pieces are in their objects. It comes before mu.
	writing  sync.Mutex
	open     openObjects
	sequence int

	mu      sync.Mutex
	changed *sync.Cond
	// held are the segments that this process will delete.
	held  map[string]*segment
	bytes int
	// broken says why a segment stays.
	broken  map[string]error
	closing bool
	work    backlog
	watch   watchState
}

// Open starts the work in the background.
func Open(options Options) *Journal {
	ctx, stop := context.WithCancel(context.Background())
	j := &Journal{
		options: options, writer: fmt.Sprintf("%d-%s", options.Replica, rand.Text()), stop: stop, warnings: rate.Sometimes{Interval: 10 * time.Second},
		open: openObjects{}, held: map[string]*segment{}, broken: map[string]error{}, watch: watchState{adopted: map[string]bool{}},
	}
	j.changed = sync.NewCond(&j.mu)
	j.running.Go(func() { j.watchWriters(ctx) })
	for range workers {
		j.running.Go(func() { j.doTasks(ctx) })
	}
	return j
}

// Write returns when the batch is durable.
func (j *Journal) Write(ctx context.Context, batch *Batch) error {
	if len(batch.Groups) == 0 {
		return nil
	}
	j.writing.Lock()
	defer j.writing.Unlock()
	if err := j.reserve(ctx, weightOf(batch.bytes)); err != nil {
		return err
	}
	h := header{Format: j.options.Format}
	var contents [][]byte
	for _, group := range batch.Groups {
		for _, content := range group.cut(j.open.bytes(h.Format, group.Prefix), j.options.Rotation.Bytes) {
			h.Pieces = append(h.Pieces, piece{Prefix: group.Prefix, Length: len(content), Checksum: crc32.ChecksumIEEE(content)})
			contents = append(contents, content)
		}
	}
	j.sequence++
	name := segmentName(j.writer, j.sequence)
	data, err := h.encode(name, contents)
	if err == nil {
		err = j.options.Store.Put(ctx, name, data)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if err != nil {
		j.discard(name) // it may have arrived, and its events will come again
		return fmt.Errorf("STATE_URL: %w", err)
	}
	j.hold(h, j.open)
	for _, group := range batch.Groups {
		j.setAlarm(j.open.find(h.Format, group.Prefix))
	}
	return nil
}

// reserve also slows the writer to the pace of the uploads, so that little is left to do at the end.
func (j *Journal) reserve(ctx context.Context, weight int) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	isFull := func() bool { return j.bytes > 0 && j.bytes+weight > j.options.MaxBytes }
	if isFull() {
		j.closeAll(j.open)
	}
	ctx, cancel := context.WithTimeout(ctx, maxWriteWait)
	defer cancel()
	j.await(ctx, func() bool { return j.work.failing || !isFull() && j.work.objects <= 2*workers })
	switch {
	case !isFull():
		return nil
	case j.work.failing:
		return fmt.Errorf("%w (JOURNAL_MAX_BYTES), since uploads fail: %w", ErrFull, j.work.lastErr)
	default:
		return fmt.Errorf("%w (JOURNAL_MAX_BYTES), since uploads are behind", ErrFull)
	}
}

// await waits, with mu held, until the condition holds or ctx ends.
func (j *Journal) await(ctx context.Context, condition func() bool) {
	defer context.AfterFunc(ctx, func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.changed.Broadcast()
	})()
	for !condition() && ctx.Err() == nil {
		j.changed.Wait()
	}
}

// Close uploads all that is left, or says what stays in the journal.
func (j *Journal) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), maxCloseWait)
	defer cancel()
	j.writing.Lock()
	j.mu.Lock()
	j.closing = true
	j.closeAll(j.open)
	j.writing.Unlock()
	j.await(ctx, func() bool { return (j.watch.recovered || retry.IsMisconfigured(j.watch.err)) && j.work.isDone() })
	j.mu.Unlock()
	j.stop()
	j.running.Wait()
	j.removeHeartbeats()
	return j.leftOver()
}

func (j *Journal) leftOver() error {
	var errs []error
	address := j.options.Store.Address(folder)
	timedOut := fmt.Errorf("there was not enough time in %s", maxCloseWait)
	switch {
	case j.work.objects > 0:
		errs = append(errs, fmt.Errorf("some events are not uploaded, and stay in the journal %s until the next start: %w", address, cmp.Or(j.work.lastErr, timedOut)))
	case !j.watch.recovered:
		errs = append(errs, fmt.Errorf("what earlier processes left stays in the journal %s, which could not be read: %w", address, cmp.Or(j.watch.err, timedOut)))
	case len(j.held) > 0 && len(j.broken) == 0:
		j.options.Log.Warn("uploaded events stay in the journal, and will be uploaded again", "reason", cmp.Or(j.work.lastErr, timedOut).Error())
	}
	for _, name := range slices.Sorted(maps.Keys(j.broken)) {
		errs = append(errs, j.broken[name])
	}
	return errors.Join(errs...)
}

// setAside keeps a segment from ever being deleted.
func (j *Journal) setAside(name string, cause error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.broken[name] == nil {
		j.broken[name] = fmt.Errorf("the segment %s cannot be uploaded in full, and stays until you move it away: %w", j.options.Store.Address(name), cause)
		j.options.Log.Error(j.broken[name].Error())
	}
}

// warn is called with mu held. At the end, Close reports instead.
func (j *Journal) warn(what string, err error) {
	if !j.closing {
		j.warnings.Do(func() { j.options.Log.Warn(what, "reason", err.Error()) })
	}
}
