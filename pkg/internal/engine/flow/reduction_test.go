package flow_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/engine/window"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/pkg/state"
)

var count = node.DefineReducer(node.Info{Name: "count"}, func(struct{}, *node.Setup) (node.Reducer, error) {
	return node.Holding(node.TableFunc(func(_ context.Context, table *node.Table, out *node.Results) error {
		return out.Emit(out.Raw(fmt.Append(nil, table.Len())))
	})), nil
})

// deleter is a source that reads all, and then fails to delete it.
type deleter struct {
	counter
	hasEnded bool
}

func (d *deleter) Read(ctx context.Context, count int, timeout time.Duration) (node.Batch, error) {
	batch, err := d.counter.Read(ctx, count, timeout)
	if err != nil && !d.hasEnded {
		d.hasEnded = true
		return node.Batch{End: node.Complete}, nil
	}
	for i := range batch.Messages {
		batch.Messages[i] = event.Message{Payload: batch.Messages[i].Payload, EventTime: time.Unix(1, 0)}
	}
	return batch, err
}

func TestABatchThatClosesLoggedWindowsNeverLeavesHalfOfThem(t *testing.T) {
	logs, err := (&state.Settings{URL: "file://" + t.TempDir()}).Open(nil, "")
	if err != nil {
		t.Fatal(err)
	}
	shape, reduction, stored := window.Shape{Length: time.Hour, Slide: time.Hour}, nodetest.Reduction(t, count, nil), &store{}
	stream := window.NewSet(shape, reduction)
	err = stream.Restore(t.Context(), logs, true, nil)
	_, addErr := stream.Add(t.Context(), &event.Message{Payload: []byte("1"), EventTime: time.Unix(1, 0)}, nil)
	if err := errors.Join(err, addErr, stream.Save(t.Context())); err != nil {
		t.Fatal(err)
	}
	stream.Close()

	denied := errors.New("denied")
	for _, input := range []*deleter{{counter: counter{total: 2, err: denied}}, {}} {
		out := sink(stored)
		reducer := &flow.Stage{Name: "fold", Edges: []flow.Edge{{To: out}}}
		reducer.Reducer = &flow.Reducer{Windows: window.NewSet(shape, reduction), Node: reduction, Store: logs, Log: slog.New(slog.DiscardHandler)}
		in := &flow.Stage{Name: "in", Source: input, BatchSize: 10, Edges: []flow.Edge{{To: reducer}}}
		if err := flow.Run(t.Context(), t.Context(), []*flow.Stage{in, reducer, out}); !errors.Is(err, input.err) {
			t.Fatal(err)
		}
	}
	if !slices.Equal(stored.got, []int{3}) {
		t.Errorf("the counts are %v, want only 3", stored.got)
	}
}
