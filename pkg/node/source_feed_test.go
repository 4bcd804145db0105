package node_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

type sourceFunc func(context.Context, *node.Output) error

func (f sourceFunc) Read(ctx context.Context, out *node.Output) error { return f(ctx, out) }

func newFeed(t *testing.T, codec string, read sourceFunc) *node.Feed {
	t.Helper()
	host := node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(map[string]string{"TEST_CODEC": codec}, nil)}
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
	_, acks, _ := readAll(t, newFeed(t, "raw", func(_ context.Context, out *node.Output) error {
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

func TestReaderThatFailsLosesNothingAndCanResume(t *testing.T) {
	const text = "whole\nhalf\n"
	got, _, err := readAll(t, newFeed(t, "line", func(ctx context.Context, out *node.Output) error {
		cut := errors.New("cut")
		at, err := out.Decode(ctx, node.Input{Stream: codec.Stream{Reader: io.MultiReader(strings.NewReader(text[:8]), iotest.ErrReader(cut))}})
		if !errors.Is(err, cut) {
			return fmt.Errorf("the error is %w", err)
		}
		_, err = out.Decode(ctx, node.Input{Stream: codec.Stream{Reader: strings.NewReader(text[at.Restart:]), From: at}})
		return err
	}))
	if want := []string{`{"message":"whole"}`, `{"message":"half"}`}; !slices.Equal(got, want) || !errors.Is(err, io.EOF) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func TestStopDeliversTheWholeLinesThatWereRead(t *testing.T) {
	reader, writer := io.Pipe()
	feed := newFeed(t, "line", func(ctx context.Context, out *node.Output) error {
		_, err := out.Decode(ctx, node.Input{Stream: codec.Stream{Reader: reader}})
		return err
	})
	go func() {
		_, _ = io.WriteString(writer, "a\nb\nha")
		feed.Stop()
	}()
	if got, _, err := readAll(t, feed); !slices.Equal(got, []string{`{"message":"a"}`, `{"message":"b"}`}) || !errors.Is(err, io.EOF) {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestPanickingSourceFailsAfterItsMessages(t *testing.T) {
	got, _, err := readAll(t, newFeed(t, "raw", func(_ context.Context, out *node.Output) error {
		_ = out.Send(nodetest.Messages("a")...)
		panic("a bug")
	}))
	if !slices.Equal(got, []string{"a"}) || err.Error() != "panic: a bug" {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestAServerThatHangsUpIsNotTheEndOfTheInput(t *testing.T) {
	_, _, err := readAll(t, newFeed(t, "raw", func(context.Context, *node.Output) error { return fmt.Errorf("gave up: %w", io.EOF) }))
	if errors.Is(err, io.EOF) || err.Error() != "gave up: EOF" {
		t.Errorf("got %#v", err)
	}
}

func TestAnEmptyMessagePassesUnderEveryCodec(t *testing.T) {
	for _, name := range []string{"raw", "json", "line", "plain", "csv", "xlsx"} {
		payloads, _, _ := readAll(t, newFeed(t, name, func(_ context.Context, out *node.Output) error { return out.Send(nodetest.Messages("")...) }))
		if !slices.Equal(payloads, []string{""}) {
			t.Errorf("%s: got %q", name, payloads)
		}
	}
}
