package node_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

type sourceFunc func(context.Context, *node.Output) error

func (f sourceFunc) Read(ctx context.Context, out *node.Output) error { return f(ctx, out) }

func newFeed(t *testing.T, read sourceFunc) *node.Feed {
	t.Helper()
	host := node.Host{Variables: config.NewVariables(nil, nil)}
	feed, err := host.NewFeed(node.DefineSource(node.Info{Name: "test"}, func(struct{}, *node.Setup) (node.Source, error) { return read, nil }))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = feed.Close() })
	return feed
}

// readAll reads one message at a time.
func readAll(t *testing.T, feed *node.Feed) (payloads []string, acks []func(), err error) {
	for {
		batch, err := feed.Read(t.Context(), 1, time.Minute)
		if err != nil {
			return payloads, acks, err
		}
		payloads, acks = append(payloads, nodetest.Payloads(batch.Messages)...), append(acks, batch.Ack)
	}
}

func TestSourceHearsOnlyOfAcknowledgementsWithoutGaps(t *testing.T) {
	var committed string
	_, acks, _ := readAll(t, newFeed(t, func(_ context.Context, out *node.Output) error {
		return errors.Join(
			out.Send(nodetest.Messages("0", "1")...), out.AfterAck(func() { committed += "a" }),
			out.Send(nodetest.Messages("2")...), out.AfterAck(func() { committed += "b" }),
			out.Send(nodetest.Messages("3")...), out.AfterAck(func() { committed += "c" }))
	}))
	for _, step := range []struct {
		ack  int
		want string
	}{{2, ""}, {0, ""}, {1, "ab"}, {3, "abc"}} {
		if acks[step.ack](); committed != step.want {
			t.Errorf("after %d the source has committed %q, want %q", step.ack, committed, step.want)
		}
	}
}

func TestHalfALineGoesWithTheFailure(t *testing.T) {
	got, _, err := readAll(t, newFeed(t, func(ctx context.Context, out *node.Output) error {
		return out.Decode(ctx, node.Input{Name: "x", Reader: io.MultiReader(strings.NewReader("whole\nha"), iotest.ErrReader(errors.New("cut")))})
	}))
	want := []string{`{"message":"whole"}`, `{"message":"ha","failure":{"input":"x","error":"cut"},"tags":["_sourcefailure"]}`}
	if !slices.Equal(got, want) || !errors.Is(err, io.EOF) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func TestStopDeliversTheWholeLinesThatWereRead(t *testing.T) {
	reader, writer := io.Pipe()
	feed := newFeed(t, func(ctx context.Context, out *node.Output) error { return out.Decode(ctx, node.Input{Reader: reader}) })
	go func() {
		_, _ = io.WriteString(writer, "a\nb\nha")
		feed.Stop()
	}()
	if got, _, err := readAll(t, feed); !slices.Equal(got, []string{`{"message":"a"}`, `{"message":"b"}`}) || !errors.Is(err, io.EOF) {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestPanickingSourceFailsAfterItsMessages(t *testing.T) {
	got, _, err := readAll(t, newFeed(t, func(_ context.Context, out *node.Output) error {
		_ = out.Send(nodetest.Messages("a")...)
		panic("a bug")
	}))
	if !slices.Equal(got, []string{"a"}) || err.Error() != "panic: a bug" {
		t.Errorf("got %v and %v", got, err)
	}
}
