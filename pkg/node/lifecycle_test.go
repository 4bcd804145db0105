package node_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/chain"
)

// watched is a node of every kind, which notes what is done to it.
type watched struct {
	Name  string
	Fails bool

	calls *[]string
	ctx   context.Context
}

func (w *watched) note(call string) { *w.calls = append(*w.calls, call+" "+w.Name) }

func (w *watched) Start(ctx context.Context) error {
	w.note("start")
	w.ctx = ctx
	if w.Fails {
		return config.Wrongf("NAME", "cannot be opened")
	}
	return nil
}

func (w *watched) Close() error {
	w.note("close")
	if w.ctx.Err() == nil {
		return errors.New("its context has not ended")
	}
	return nil
}

func (w *watched) work() error {
	w.note("work")
	return w.ctx.Err()
}

func (w *watched) Read(context.Context, *node.Output) error    { return w.work() }
func (w *watched) Apply(context.Context, *event.Event) error   { return w.work() }
func (w *watched) Write(context.Context, *node.Delivery) error { return w.work() }
func (w *watched) Reduce(context.Context, *node.Table, *node.Results) error {
	return w.work()
}

func watching[Node any](calls *[]string, as func(*watched) Node) node.Constructor[watched, Node] {
	return func(w watched, _ *node.Setup) (Node, error) {
		w.calls = calls
		return as(&w), nil
	}
}

func TestEveryKindStartsOnceBeforeItsWorkAndIsClosed(t *testing.T) {
	var calls []string
	info := node.Info{Name: "w"}
	host := &node.Host{Variables: config.NewVariables(map[string]string{"W_NAME": "a"}, nil), Catalog: nodetest.Catalog()}
	for kind, use := range map[string]func() node.Vertex{
		"source": func() node.Vertex {
			feed, _ := host.NewFeed(node.DefineSource(info, watching(&calls, func(w *watched) node.Source { return w })))
			_, _ = feed.Read(t.Context(), 1, time.Minute)
			return feed
		},
		"filter": func() node.Vertex {
			mapper, _ := host.NewMapper(node.DefineFilter(info, watching(&calls, func(w *watched) node.Filter { return w })))
			nodetest.Map(t, mapper, "1")
			return mapper
		},
		"reducer": func() node.Vertex {
			reduction, _ := host.NewReduction(node.DefineReducer(info, watching(&calls, func(w *watched) node.Reducer { return node.Holding(w) })))
			nodetest.Reduce(t, reduction, "1")
			return reduction
		},
		"sink": func() node.Vertex {
			writer, _ := host.NewWriter(node.DefineSink(info, watching(&calls, func(w *watched) node.Sink { return w })))
			nodetest.Answers(t, writer, "1")
			return writer
		},
	} {
		calls = nil
		vertex := use()
		if err := errors.Join(vertex.Start(), vertex.Close(), vertex.Close()); err != nil || !slices.Equal(calls, []string{"start a", "work a", "close a"}) {
			t.Errorf("a %s gets %q, with %v", kind, calls, err)
		}
	}
}

func TestAChainClosesTheStepsThatStarted(t *testing.T) {
	var calls []string
	filter := node.DefineFilter(node.Info{Name: "w"}, watching(&calls, func(w *watched) node.Filter { return w }))
	steps := `[{w: {name: a}}, {if: "[x]", then: [{w: {name: b}}]}, {w: {name: c, fails: true}}, {w: {name: d}}]`
	host := &node.Host{Variables: config.NewVariables(map[string]string{"CHAIN_STEPS": steps}, nil), Catalog: node.Catalog{filter}}
	mapper, err := host.NewMapper(chain.Node)
	if err != nil || calls != nil {
		t.Fatalf("making it gives %v and %q", err, calls)
	}
	if _, _, err := mapper.Map(t.Context(), nodetest.Messages("1")); err == nil || !strings.HasSuffix(err.Error(), "step 3-w: name: cannot be opened") {
		t.Errorf("the error is %v", err)
	}
	if err := mapper.Close(); err != nil || !slices.Equal(calls, []string{"start a", "start b", "start c", "close b", "close a"}) {
		t.Errorf("the steps get %q, with %v", calls, err)
	}
}
