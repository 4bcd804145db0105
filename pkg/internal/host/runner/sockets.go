package runner

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/engine/window"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

type overSockets struct{ run *Run }

func (l overSockets) command(c *pipeline.Container) harness.Command {
	options := l.run.options
	env := c.Environment()
	delete(env, "NUMASTASH_METRICS_ADDR") // pods have an address each, but these processes share one
	return harness.Command{Path: options.Binary, Args: c.Arguments(), Env: env, Stdout: options.Host.Stdout, Stderr: options.Stderr}
}

func (l overSockets) source(ctx context.Context, c *pipeline.Container) (flow.Source, error) {
	command := l.command(c)
	if c.Node.ReadsStdin {
		// The process is outside the terminal's foreground group, so it may not read that itself.
		reader, writer, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer reader.Close() //nolint:errcheck // the process has its own copy by then
		go func() {
			_, _ = io.Copy(writer, l.run.options.Host.Stdin) // either end may close first
			_ = writer.Close()
		}()
		command.Stdin = reader
	}
	source, err := harness.StartSource(ctx, command)
	return closeLater(l.run, &remoteSource{process: source, isUnbounded: c.Unbounded && !c.Node.ReadsStdin, unacknowledged: map[int64]int64{}}, err)
}

func (l overSockets) mapper(ctx context.Context, c *pipeline.Container) (flow.Mapper, error) {
	start := harness.StartMap
	if c.Role == wire.Transformer {
		start = harness.StartTransformer
	}
	command := l.command(c)
	if limit := l.run.options.GiveUpAfter; limit > 0 {
		const name = "NUMASTASH_GIVE_UP_AFTER"
		command.Env[name] = cmp.Or(command.Env[name], limit.String())
	}
	mapper, err := start(ctx, command)
	if _, err := closeLater(l.run, mapper, err); err != nil || !c.IsOrdered {
		return mapper, err
	}
	return oneAtATime{mapper}, nil
}

// oneAtATime drives a map as Numaflow does an ordered one.
type oneAtATime struct{ mapper flow.Mapper }

func (oneAtATime) IsOrdered() bool { return true }

func (o oneAtATime) Map(ctx context.Context, batch []event.Message) (out []event.Message, dropped int, err error) {
	for i := range batch {
		outputs, isDropped, err := o.mapper.Map(ctx, batch[i:i+1])
		if err != nil {
			return nil, 0, err
		}
		out = append(out, outputs...)
		dropped += isDropped
	}
	return out, dropped, nil
}

func (l overSockets) reducer(ctx context.Context, c *pipeline.Container, _ *node.Reduction, at wire.Endpoint) (window.Reducer, error) {
	reducer, err := harness.StartReducer(ctx, l.command(c), at)
	return closeLater(l.run, reducer, err)
}

func (l overSockets) sink(ctx context.Context, c *pipeline.Container) (flow.Sink, error) {
	sink, err := harness.StartSink(ctx, l.command(c), c.Role)
	return closeLater(l.run, sink, err)
}

// remoteSource sends acknowledgements between reads, as Numaflow does, and takes a bounded source's Pending 0 for its end.
type remoteSource struct {
	process        *harness.Source
	isUnbounded    bool
	stopped        atomic.Bool
	unacknowledged map[int64]int64 // by the connection on which they were read
	unread         []node.Batch    // one reply makes a batch for each partition in it

	mu     sync.Mutex
	stored []storedBatch
}

type storedBatch struct {
	offsets    []harness.Offset
	connection int64
}

// An idle read holds up acknowledgements, the end of the run and Ctrl-C.
const maxReadTimeout = 50 * time.Millisecond

const callTimeout = 10 * time.Second

func (s *remoteSource) Read(ctx context.Context, count int, timeout time.Duration) (node.Batch, error) {
	if len(s.unread) == 0 {
		if s.stopped.Load() {
			return node.Batch{}, io.EOF
		}
		if err := s.fetch(ctx, count, min(timeout, maxReadTimeout)); err != nil {
			return node.Batch{}, err
		}
	}
	if len(s.unread) == 0 {
		return s.lookForEnd(ctx)
	}
	batch := s.unread[0]
	s.unread = slices.Delete(s.unread, 0, 1)
	return batch, nil
}

func (s *remoteSource) fetch(ctx context.Context, count int, timeout time.Duration) error {
	if err := s.acknowledge(ctx); err != nil {
		return err
	}
	messages, offsets, err := s.process.Read(ctx, count, timeout)
	if err != nil {
		return err
	}
	connection := s.process.Connections()
	s.unacknowledged[connection] += int64(len(offsets))
	for len(offsets) > 0 {
		n := 1
		for n < len(offsets) && offsets[n].Partition == offsets[0].Partition {
			n++
		}
		stored := storedBatch{offsets[:n], connection}
		s.unread = append(s.unread, node.Batch{Messages: messages[:n:n], Partition: offsets[0].Partition, Ack: func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.stored = append(s.stored, stored)
		}})
		messages, offsets = messages[n:], offsets[n:]
	}
	return nil
}

// Partitions gives none if the process does not answer, which holds the watermark until Read tells why.
func (s *remoteSource) Partitions() (active []int32, total int32) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	active, total, _ = s.process.Partitions(ctx)
	return active, total
}

// lookForEnd knows that a bounded source has read all when nothing is pending but what we have not acknowledged.
func (s *remoteSource) lookForEnd(ctx context.Context) (node.Batch, error) {
	if s.isUnbounded {
		return node.Batch{}, nil
	}
	switch pending, err := s.process.Pending(ctx); {
	case err != nil:
		return node.Batch{}, err
	case pending == 0:
		return node.Batch{}, io.EOF
	case pending < 0:
		return node.Batch{End: node.CutShort}, nil
	case pending == s.unacknowledged[s.process.Connections()]:
		return node.Batch{End: node.Complete}, nil
	default:
		return node.Batch{}, nil
	}
}

// One request holds no more offsets than fit into a gRPC message.
const maxOffsetsAtOnce = 100_000

func (s *remoteSource) acknowledge(ctx context.Context) error {
	s.mu.Lock()
	batches := s.stored
	s.stored = nil
	s.mu.Unlock()
	var offsets []harness.Offset
	for _, batch := range batches {
		offsets = append(offsets, batch.offsets...)
		s.unacknowledged[batch.connection] -= int64(len(batch.offsets))
	}
	for some := range slices.Chunk(offsets, maxOffsetsAtOnce) {
		if err := s.process.Ack(ctx, some...); err != nil {
			return err
		}
	}
	return nil
}

func (s *remoteSource) Stop() {
	s.stopped.Store(true)
}

func (s *remoteSource) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	return errors.Join(s.acknowledge(ctx), s.process.Close())
}
