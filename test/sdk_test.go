package test

import (
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/pkg/numaflow"
	"github.com/numastash/numastash/pkg/numaflow/wire"
	"github.com/numastash/numastash/test/testkit"
)

func closeAtEnd(t testing.TB, process io.Closer) {
	t.Cleanup(func() { testkit.Check(t, process.Close()) })
}

func TestMapKeepsTheEnvelope(t *testing.T) {
	t.Parallel()
	m, err := harness.StartMap(t.Context(), testkit.Command("map mutate", map[string]string{
		"MUTATE_COPY": `{"[@metadata][a]": a}`, "MUTATE_ADD_FIELD": `{"[@metadata][b]": 2}`, "MUTATE_ADD_TAG": `["%{tag}", own]`,
	}))
	testkit.Check(t, err)
	closeAtEnd(t, m)
	in := event.Message{
		Payload: []byte(`{"tag":"U+005C__DROP__"}`), Keys: []string{"k"}, Headers: map[string]string{"h": "v"}, EventTime: nodetest.EventTime,
		Metadata: []byte(`{"a":1}`), SourceTags: []string{"early"}, Foreign: numaflow.Metadata{"theirs": {"key": []byte("value")}},
	}
	out, dropped, err := m.Map(t.Context(), []event.Message{in, {}})
	testkit.Check(t, err)
	want := in
	want.Payload, want.Metadata = []byte(`{"tag":"U+005C__DROP__","a":1,"tags":["U+005C__DROP__","own"]}`), []byte(`{"a":1,"b":"2"}`)
	want.Tags, want.SourceTags = []string{"early", "own"}, nil
	if !reflect.DeepEqual(out, []event.Message{want}) || dropped != 1 {
		t.Errorf("got %+v with %d dropped, want %+v with 1", out, dropped, want)
	}
}

func TestTransformerMarksWhatItDrops(t *testing.T) {
	t.Parallel()
	m, err := harness.StartTransformer(t.Context(), testkit.Command("transform drop", nil))
	testkit.Check(t, err)
	closeAtEnd(t, m)
	if out, dropped, err := m.Map(t.Context(), nodetest.Messages("a", "b")); err != nil || len(out) != 0 || dropped != 2 {
		t.Errorf("got %v with %d dropped, and %v", out, dropped, err)
	}
}

func TestOutputsTooLargeForOneReplyFailOneEvent(t *testing.T) {
	t.Parallel()
	m, err := harness.StartMap(t.Context(), testkit.Command("map jq", map[string]string{
		"JQ_EXPRESSION": `range(.n) | {x: ("x" * 1000000)}`, "JQ_TIMEOUT": "1m", "NUMASTASH_MAX_RECORD_BYTES": "100000000",
	}))
	testkit.Check(t, err)
	closeAtEnd(t, m)
	out, _, err := m.Map(t.Context(), nodetest.Messages(`{"n":70}`))
	testkit.Check(t, err)
	if len(out) != 1 || !slices.Contains(out[0].Tags, "_jqfailure") || !strings.Contains(out[0].Reason(), "MiB") {
		t.Errorf("got %d outputs, the first with the tags %v", len(out), out[0].Tags)
	}
}

func TestNodeThatCannotStartIsAnError(t *testing.T) {
	t.Parallel()
	var stderr strings.Builder
	broken := testkit.Command("map jq", nil)
	broken.Stderr = &stderr
	if _, err := harness.StartMap(t.Context(), broken); err == nil || !strings.Contains(err.Error(), "exit status 2") || strings.Count(stderr.String(), "JQ_EXPRESSION") != 1 {
		t.Errorf("got %v after %q", err, &stderr)
	}
}

func TestFallbackSinkNeverAnswersFallback(t *testing.T) {
	t.Parallel()
	if _, err := harness.StartSink(t.Context(), testkit.Command("sink picky", map[string]string{"PICKY_ON_REJECT": "fallback"}), wire.FallbackSink); err == nil {
		t.Error("a fallback sink started with ON_REJECT=fallback")
	}
	s, err := harness.StartSink(t.Context(), testkit.Command("sink picky", nil), wire.FallbackSink)
	testkit.Check(t, err)
	closeAtEnd(t, s)
	results, err := s.Write(t.Context(), nodetest.Messages("good", "bad"))
	if want := []node.Result{{Status: node.Stored}, {Status: node.Failed, Reason: "it is bad"}}; err != nil || !slices.Equal(results, want) {
		t.Errorf("got %v and %v, want %v", results, err, want)
	}
}

// lines is a file source of the lines a to e.
type lines struct {
	*harness.Source
	t *testing.T
}

func startLines(t *testing.T, replica string) lines {
	t.Parallel()
	path := testkit.WriteFile(t, t.TempDir(), "in", "a\nb\nc\nd\ne\n")
	source, err := harness.StartSource(t.Context(), testkit.Command("source file", map[string]string{"FILE_PATH": path, "NUMAFLOW_REPLICA": replica}))
	testkit.Check(t, err)
	closeAtEnd(t, source)
	return lines{source, t}
}

func (l lines) expect(want string) []harness.Offset {
	l.t.Helper()
	count, timeout := len(want), time.Minute
	if want == "" {
		count, timeout = 10, 100*time.Millisecond
	}
	start := time.Now()
	messages, offsets, err := l.Read(l.t.Context(), count, timeout)
	testkit.Check(l.t, err)
	got := strings.NewReplacer(`{"message":"`, "", `"}`, "").Replace(strings.Join(nodetest.Payloads(messages), ""))
	if got != want {
		l.t.Fatalf("read %q, want %q", got, want)
	}
	if want == "" && time.Since(start) < timeout {
		l.t.Error("an empty read did not wait out its timeout")
	}
	return offsets
}

func (l lines) expectDone(want bool) {
	l.t.Helper()
	if pending, err := l.Pending(l.t.Context()); err != nil || (pending == 0) != want {
		l.t.Fatalf("pending is %d, with the error %v", pending, err)
	}
}

func TestSourceRedeliversAfterNack(t *testing.T) {
	l := startLines(t, "0")
	l.expectDone(false)
	first := l.expect("abc")
	testkit.Check(t, l.Ack(t.Context(), first[2], first[0], harness.Offset{Value: "of another process"}))
	testkit.Check(t, l.Nack(t.Context(), first[1], first[1]))
	second := l.expect("bde")
	if second[0] != first[1] || slices.Contains(first, second[1]) {
		t.Errorf("the offsets %v follow %v", second, first)
	}
	testkit.Check(t, l.Ack(t.Context(), second[1:]...))
	l.expect("")
	l.expectDone(false)
	testkit.Check(t, l.Ack(t.Context(), second[0]))
	l.expectDone(true)
}

func TestSourceRedeliversWhenNumaflowRestarts(t *testing.T) {
	l := startLines(t, "0")
	testkit.Check(t, l.Ack(t.Context(), l.expect("abc")[1]))
	l.Reconnect()
	l.expect("acde")
}

func TestKilledSourceStartsOverWithTheSameOffsets(t *testing.T) {
	l := startLines(t, "0")
	before := l.expect("ab")
	l.Kill()
	if after := l.expect("abcde"); !slices.Equal(after[:2], before) {
		t.Errorf("the offsets %v follow %v, so Numaflow would not know the repeats", after, before)
	}
}

func TestFurtherReplicasIdle(t *testing.T) {
	startLines(t, "1").expect("")
}
