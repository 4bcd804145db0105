package node_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

// moody does what each message says.
type moody struct{}

func (moody) Write(_ context.Context, batch *node.Delivery) (err error) {
	for i, e := range batch.Events {
		switch e.Get(event.Path("message")).Text() {
		case "reject":
			batch.Reject(i, errors.New("never"))
		case "retry":
			batch.Retry(i, errors.New("not yet"))
		case "error":
			err = errors.New("down")
		case "panic":
			panic("a bug")
		}
	}
	return err
}

func newWriter(t *testing.T, variables map[string]string) *node.Writer {
	t.Helper()
	host := node.Host{Variables: config.NewVariables(variables, nil)}
	writer, err := host.NewWriter(node.DefineSink(node.Info{Name: "moody"}, func(struct{}, *node.Setup) (node.Sink, error) { return moody{}, nil }))
	if err != nil {
		t.Fatal(err)
	}
	return writer
}

func TestSinkAnswers(t *testing.T) {
	fallback := map[string]string{"MOODY_ON_REJECT": "fallback"}
	for name, c := range map[string]struct {
		variables map[string]string
		batch     []string
		want      []node.Status
	}{
		"a rejected event blocks":          {nil, []string{"ok", "reject", "retry"}, []node.Status{node.Stored, node.Failed, node.Failed}},
		"or goes to the fallback sink":     {fallback, []string{"ok", "reject", "retry"}, []node.Status{node.Stored, node.Fallback, node.Failed}},
		"an error retries the others":      {fallback, []string{"ok", "reject", "error"}, []node.Status{node.Failed, node.Fallback, node.Failed}},
		"a panic rejects the batch":        {fallback, []string{"ok", "panic"}, []node.Status{node.Fallback, node.Fallback}},
		"or is forwarded as a dead letter": {map[string]string{"MOODY_ON_REJECT": "forward"}, []string{"ok", "reject"}, []node.Status{node.Stored, node.Forwarded}},
		"only stored events are forwarded": {map[string]string{"MOODY_ON_SUCCESS": "forward"}, []string{"ok", "retry"}, []node.Status{node.Forwarded, node.Failed}},
	} {
		t.Run(name, func(t *testing.T) {
			results, err := newWriter(t, c.variables).Write(t.Context(), nodetest.Messages(c.batch...))
			if err != nil || !slices.EqualFunc(results, c.want, func(r node.Result, s node.Status) bool { return r.Status == s }) {
				t.Errorf("got %v and %v, want %v", results, err, c.want)
			}
		})
	}
}

func TestProgressKeepsThePauseShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		writer, start := newWriter(t, nil), time.Now()
		for range 20 {
			_, _ = writer.Write(t.Context(), nodetest.Messages("ok", "retry"))
		}
		if paused := time.Since(start); paused > time.Second {
			t.Errorf("it paused for %s", paused)
		}
	})
}

func TestFailuresAreAnsweredLaterAndLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		writer := newWriter(t, nil)
		pauseAfter := func(message string) time.Duration {
			start := time.Now()
			_, _ = writer.Write(t.Context(), nodetest.Messages(message))
			return time.Since(start)
		}
		for range 20 {
			pauseAfter("error")
		}
		if long, none, short := pauseAfter("error"), pauseAfter("ok"), pauseAfter("error"); long < 4*time.Second || long > 6*time.Second || none != 0 || short > 30*time.Millisecond {
			t.Errorf("the pauses are %s, %s and %s", long, none, short)
		}
	})
}
