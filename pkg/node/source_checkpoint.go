package node

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/retry"
	"github.com/numastash/numastash/pkg/state"
)

var checkpointFormat = state.Format{Name: "checkpoint", Version: 1}

type checkpoint struct {
	// Origin and Decoding say what the position is a position in.
	Origin   string `json:"origin"`
	Decoding string `json:"decoding"`
	Shards   int    `json:"shards"`
	// Reset is the STATE_RESET that has been obeyed already.
	Reset string `json:"reset,omitempty"`
	// Restarts counts the runs that have read all again. Each gives new ids, or a window that knows the old ones would skip its events.
	Restarts int `json:"restarts,omitempty"`
	// Execution is when the first execution began, and Latest when a later one did. Finished says that it is over.
	Execution time.Time       `json:"execution_time"`
	Latest    time.Time       `json:"latest_execution_time,omitzero"`
	Finished  bool            `json:"finished,omitempty"`
	Position  json.RawMessage `json:"position"`
}

// checkpointer runs a source between restoring its position and saving it for the last time.
type checkpointer struct {
	feed   *Feed
	source Resumable
	name   string
	head   checkpoint // all but the position
	saved  []byte
}

const (
	checkpointPrefix = "checkpoint-"
	saveTimeout      = 10 * time.Second
	// A position can be long, and without an acknowledgement it changes only by forgetting inputs that are gone.
	idleSaveInterval = 5 * time.Second
)

// IsCheckpoint reports whether a path in a state store is that of a checkpoint.
func IsCheckpoint(name string) bool {
	shard, found := strings.CutPrefix(path.Base(name), checkpointPrefix)
	return found && strings.Trim(shard, "0123456789") == ""
}

func (c *checkpointer) run() error {
	out, store := c.feed.output, c.feed.store
	c.name = fmt.Sprint(checkpointPrefix, out.shard.Index)
	c.head = checkpoint{
		Origin: c.source.Origin(), Decoding: out.common.Codec, Shards: out.shard.Count,
		Reset: store.settings.Reset, Execution: out.execution.First,
	}
	if !out.common.Charset.IsUTF8() { // positions count decoded bytes
		c.head.Decoding += " in " + out.common.Charset.String()
	}
	unlock, err := c.lock(c.feed.stopped)
	if err == nil {
		defer unlock()
		err = c.start(c.feed.stopped)
	}
	if err != nil {
		if c.feed.stopped.Err() != nil {
			return nil
		}
		return fmt.Errorf("the checkpoint %s: %w", store.Address(c.name), err)
	}
	ctx, stopSaving := context.WithCancel(context.Background())
	var saving sync.WaitGroup
	saving.Go(func() { c.saveAtIntervals(ctx) })
	readErr := c.feed.read()
	isFinished := readErr == nil && c.feed.stopped.Err() == nil
	isFinished = out.Drain(readErr) && isFinished
	stopSaving()
	saving.Wait()
	// A pod restarts by itself, which is no new execution.
	if isFinished && !c.feed.inCluster {
		c.head.Finished, c.saved = true, nil
	}

	ctx, cancel := context.WithTimeout(context.Background(), saveTimeout)
	defer cancel()
	if err := (retry.Policy{GiveUpAfter: saveTimeout / 2, TrustsSettings: true}).Do(ctx, func() error { return c.save(ctx) }); err != nil {
		return errors.Join(readErr, fmt.Errorf("the last checkpoint is not saved, so some events will be read again: %w", err))
	}
	return readErr
}

// lock waits in a pod, since an update starts the new one before the old one has ended.
func (c *checkpointer) lock(ctx context.Context) (unlock func(), err error) {
	for {
		unlock, err = state.Lock(ctx, c.feed.store.Store, c.name)
		if !errors.Is(err, state.ErrInUse) || !c.feed.inCluster || ctx.Err() != nil {
			return unlock, err
		}
		c.feed.output.warn("waiting for the checkpoint", err)
	}
}

// start saves at once too: that fixes the execution time, and shows a store that cannot be written.
func (c *checkpointer) start(ctx context.Context) error {
	out := c.feed.output
	defer func() { out.reached = false }() // it was the store that answered
	var stored []byte
	err := out.Retry(ctx, func() (err error) {
		if stored, err = state.ReadAll(ctx, c.feed.store, c.name); errors.Is(err, fs.ErrNotExist) {
			stored, err = nil, nil
		}
		return err
	})
	if err == nil && stored != nil {
		err = c.restore(stored)
	}
	out.reached = false
	if err != nil {
		return err
	}
	if c.head.Restarts > 0 {
		out.idSalt = fmt.Appendf(out.idSalt, "\n%d", c.head.Restarts)
	}
	return out.Retry(ctx, func() error { return c.save(ctx) })
}

func (c *checkpointer) restore(stored []byte) error {
	var old checkpoint
	body, err := checkpointFormat.Unwrap(stored)
	if err == nil {
		err = json.Unmarshal(body, &old)
	}
	if c.head.Reset != "" && c.head.Reset != old.Reset {
		c.feed.output.log.Warn("starting again from the beginning, as STATE_RESET says")
		return nil
	}
	c.head.Restarts = old.Restarts
	switch afterEnd := c.feed.store.settings.AfterEnd; {
	case err != nil:
	case old.Finished && afterEnd == "restart":
		c.head.Restarts++
		return nil
	case old.Finished && afterEnd == "refuse":
		return errors.New("an earlier run read all input and closed its windows, so these results would cover only what is new: " +
			"set STATE_AFTER_END=restart to read all again, or STATE_AFTER_END=continue if that is meant")
	case old.Origin != c.head.Origin:
		err = fmt.Errorf("it was made for %s, not for %s", old.Origin, c.head.Origin)
	case old.Decoding != c.head.Decoding:
		err = fmt.Errorf("it was made with the codec %s, not with %s", old.Decoding, c.head.Decoding)
	case old.Shards != c.head.Shards:
		err = fmt.Errorf("it was made for %d shards, not for %d", old.Shards, c.head.Shards)
	default:
		err = c.source.Restore(old.Position)
	}
	if err != nil {
		return fmt.Errorf("%w; to start again from the beginning, give STATE_RESET a new value", err)
	}
	execution := &c.feed.output.execution
	c.head.Execution, c.head.Latest = old.Execution, old.Latest
	if old.Finished {
		c.head.Latest = execution.Current
	}
	zone := execution.Current.Location()
	*execution = Execution{First: old.Execution.In(zone), Current: cmp.Or(c.head.Latest, old.Execution).In(zone)}
	return nil
}

// saveAtIntervals starts with short ones, so that a source which keeps being killed still gets on.
func (c *checkpointer) saveAtIntervals(ctx context.Context) {
	longest := max(c.feed.store.settings.Interval, time.Millisecond)
	asked := time.Now()
	for pause := max(longest/32, time.Millisecond); retry.Sleep(ctx, pause) == nil; pause = min(2*pause, longest) {
		if !c.feed.moved.Swap(false) && time.Since(asked) < idleSaveInterval {
			continue
		}
		asked = time.Now()
		// A write that was cut off could still land after the last one, so it is let finish.
		attempt, cancel := context.WithTimeout(context.Background(), saveTimeout)
		if err := c.save(attempt); err != nil {
			c.feed.output.warn("could not save the checkpoint", err)
			c.feed.moved.Store(true)
		}
		cancel()
	}
}

func (c *checkpointer) save(ctx context.Context) (err error) {
	current := c.head
	c.feed.ackMutex.Lock()
	current.Position, err = c.source.Position()
	c.feed.ackMutex.Unlock()
	if err != nil || c.saved != nil && bytes.Equal(current.Position, c.saved) {
		return err
	}
	body, err := json.Marshal(current)
	if err == nil {
		err = c.feed.store.Put(ctx, c.name, checkpointFormat.Wrap(body))
	}
	if err == nil {
		c.saved = current.Position
	}
	return err
}
