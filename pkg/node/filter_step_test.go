package node_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

type obeySettings struct {
	Password config.Secret
}

// obey does what the event's field "do" says.
var obey = node.DefineFilter(node.Info{Name: "obey"}, func(s obeySettings, setup *node.Setup) (node.Filter, error) {
	return node.FilterFunc(func(_ context.Context, e *event.Event) error {
		switch order := e.Get(event.Path("do")).Text(); order {
		case "fail":
			setup.Log.With("as", string(s.Password)).Warn("logging in with "+string(s.Password), "error", errors.New(string(s.Password)))
			return fmt.Errorf("denied for %q", string(s.Password))
		case "skip":
			return node.ErrSkip
		case "panic":
			panic("a bug")
		case "triple":
			for range 3 {
				if _, err := e.Derive(e.NewObject()); err != nil {
					return err
				}
			}
		}
		return nil
	}), nil
})

func TestCommonOptionsAndFailures(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", obey)
}

func TestLogIsShortAndHoldsNoSecret(t *testing.T) {
	var log bytes.Buffer
	host := node.Host{Variables: config.NewVariables(map[string]string{"OBEY_PASSWORD": "hunter2"}, nil), Log: slog.New(slog.NewTextHandler(&log, nil))}
	mapper, err := host.NewMapper(obey)
	if err != nil {
		t.Fatal(err)
	}
	nodetest.Map(t, mapper, slices.Repeat([]string{`{"do":"fail"}`}, 100)...)
	if text := log.String(); strings.Contains(text, "hunter2") || strings.Count(text, "an event failed") != 1 || !strings.Contains(text, "logging in with ${OBEY_PASSWORD}") {
		t.Errorf("the log is:\n%s", text)
	}
}

func TestRemovingASourcesFailureTagRemovesTheLabel(t *testing.T) {
	in := nodetest.Messages(`{"tags":["web","_jsonparsefailure"]}`)
	in[0].SourceTags = []string{"web", "_jsonparsefailure", "_failure"}
	for remove, want := range map[string][]string{"web": {"_jsonparsefailure", "_failure"}, "_jsonparsefailure": {"web"}} {
		out, _, err := nodetest.Mapper(t, obey, map[string]string{"OBEY_REMOVE_TAG": remove}).Map(t.Context(), in)
		if err != nil || !slices.Equal(out[0].Tags, want) {
			t.Errorf("without %s the tags are %v, want %v (%v)", remove, out[0].Tags, want, err)
		}
	}
}

func TestPartsFitTheBufferAndPassLaterFiltersUntouched(t *testing.T) {
	const limit = 5000
	host := node.Host{Link: node.Buffer, Variables: config.NewVariables(map[string]string{
		"NUMASTASH_MAX_MESSAGE_BYTES": fmt.Sprint(limit), "OBEY_ADD_TAG": "seen",
	}, nil)}
	mapper, err := host.NewMapper(obey)
	if err != nil {
		t.Fatal(err)
	}
	first := nodetest.Map(t, mapper, strings.Repeat("x", 4*limit))
	second := nodetest.Map(t, mapper, nodetest.Payloads(first)...)
	if len(first) < 5 || !slices.Equal(nodetest.Payloads(first), nodetest.Payloads(second)) {
		t.Fatalf("%d parts became %d others", len(first), len(second))
	}
	for _, part := range append(first, second...) {
		if part.Size() > limit || !slices.Equal(part.Tags, []string{"_oversize", "_failure"}) {
			t.Errorf("a part has %d bytes and the tags %v", part.Size(), part.Tags)
		}
	}
}

// sleeper takes a second for each event, and drops the message "drop".
type sleeper struct{}

func (sleeper) Apply(_ context.Context, e *event.Event) error {
	if time.Sleep(time.Second); e.Get(event.Path("message")).Text() == "drop" {
		e.Drop()
	}
	return nil
}

func TestFilterThatWaitsGetsManyEventsAtOnce(t *testing.T) {
	for waits, want := range map[bool]time.Duration{true: time.Second, false: 4 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			filter := node.DefineFilter(node.Info{Name: "sleep"}, func(_ struct{}, setup *node.Setup) (node.Filter, error) {
				setup.Traits.Waits = waits
				return sleeper{}, nil
			})
			start := time.Now()
			out, dropped, err := nodetest.Mapper(t, filter, nil).Map(t.Context(), nodetest.Messages("a", "drop", "b", "c"))
			if got := nodetest.Payloads(out); err != nil || dropped != 1 || !slices.Equal(got, []string{"a", "b", "c"}) || time.Since(start) != want {
				t.Errorf("got %v with %d dropped after %s: %v", got, dropped, time.Since(start), err)
			}
		})
	}
}
