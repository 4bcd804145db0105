package test

import (
	"context"
	"fmt"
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

// unpacked returns the events of some messages, each with the tags of its message.
func unpacked(t testing.TB, messages ...event.Message) (all []event.Message) {
	for _, m := range messages {
		events, err := numaflow.Unpack(m)
		testkit.Check(t, err)
		for _, e := range events {
			e.Tags = m.Tags
			all = append(all, e)
		}
	}
	return all
}

func packOf(events []event.Message) event.Message {
	var each []*event.Message
	for i := range events {
		each = append(each, &events[i])
	}
	return numaflow.NewPack(each)
}

func startPacking(t *testing.T, text string, variables map[string]string) *harness.Source {
	variables["FILE_PATH"] = testkit.WriteFile(t, t.TempDir(), "in", text)
	source, err := harness.StartSource(t.Context(), testkit.Command("source file", variables))
	testkit.Check(t, err)
	closeAtEnd(t, source)
	return source
}

func TestASourcesPacksAreBounded(t *testing.T) {
	for name, c := range map[string]struct {
		line, maxBytes string
		want           []int
	}{
		"by events":            {"short", "1048576", []int{4, 4, 2}},
		"by bytes":             {strings.Repeat("x", 3000), "44000", []int{3, 3, 3, 1}},
		"to one that is large": {strings.Repeat("x", 3000), "8000", slices.Repeat([]int{1}, 10)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := startPacking(t, strings.Repeat(c.line+"\n", 10), map[string]string{node.PackEvents: "4", "NUMASTASH_MAX_MESSAGE_BYTES": c.maxBytes})
			packs, _, err := source.Read(t.Context(), 100, time.Minute)
			testkit.Check(t, err)
			var got []int
			for _, m := range packs {
				got = append(got, len(unpacked(t, m)))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("the packs have %v events, want %v", got, c.want)
			}
		})
	}
}

func TestAQuietStreamsPackLeavesAtTheTimeout(t *testing.T) {
	t.Parallel()
	source := startPacking(t, "a\nb\n", map[string]string{node.PackEvents: "100", "FILE_MODE": "streaming"})
	var events []event.Message
	for len(events) < 2 {
		packs, _, err := source.Read(t.Context(), 10, 20*time.Millisecond)
		testkit.Check(t, err)
		events = append(events, unpacked(t, packs...)...)
	}
	if got := nodetest.Payloads(events); !slices.Equal(got, []string{`{"message":"a"}`, `{"message":"b"}`}) {
		t.Errorf("got %s", got)
	}
}

func TestAPackComesAgainUnderANewOffsetUntilItIsAcknowledged(t *testing.T) {
	t.Parallel()
	source := startPacking(t, "a\nb\nc\n", map[string]string{node.PackEvents: "2"})
	first, offsets, err := source.Read(t.Context(), 2, time.Minute)
	testkit.Check(t, err)
	testkit.Check(t, source.Ack(t.Context(), offsets[1]))
	for _, bringBack := range []func(){source.Reconnect, func() { testkit.Check(t, source.Nack(t.Context(), offsets[len(offsets)-1])) }} {
		bringBack()
		again, own, err := source.Read(t.Context(), 2, time.Minute)
		testkit.Check(t, err)
		if !reflect.DeepEqual(again, first[:1]) || slices.Contains(offsets, own[0]) {
			t.Fatalf("got %q at %v, after %v", nodetest.Payloads(again), own, offsets)
		}
		offsets = append(offsets, own...)
	}
	for want, offset := range []harness.Offset{offsets[0], offsets[3]} {
		testkit.Check(t, source.Ack(t.Context(), offset))
		if pending, err := source.Pending(t.Context()); err != nil || pending != int64(1-want) {
			t.Errorf("pending is %d after %v, with the error %v", pending, offset, err)
		}
	}
}

func TestAFilterGivesTheSameForAPackAsForItsEvents(t *testing.T) {
	const steps = `[{json: {source: message}}, {if: "[n] == 3", then: [{drop: {}}]}, {if: "[n] == 4", then: [{split: {field: list}}]},
	  {if: "[n] == 5", then: [{mutate: {add_tag: [five]}}]}, {key: {fields: n}}, {mutate: {add_field: {"[@metadata][n]": "%{n}"}}}]`
	var events []event.Message
	for n := range 9 {
		payload := fmt.Sprintf(`{"message":"{\"n\":%d,\"list\":[1,2],\"@timestamp\":\"2020-01-0%dT00:00:00Z\"}"}`, n, n+1)
		events = append(events, event.Message{
			Payload: []byte(payload), EventTime: nodetest.EventTime.Add(time.Duration(n)), ID: event.NewID(payload),
			Headers: map[string]string{"h": fmt.Sprint(n)}, Foreign: numaflow.Metadata{"theirs": {"key": {byte(n)}}},
		})
	}
	events[1].SourceTags, events[7].Payload = []string{"early"}, []byte(`{"message":"{oops","@timestamp":"2020-01-01T00:00:00Z"}`)
	for name, c := range map[string]struct {
		start             func(context.Context, harness.Command) (*harness.Mapper, error)
		command, variable string
	}{
		"in a Pipeline":            {harness.StartMap, "map", "NUMAFLOW_PIPELINE_NAME"},
		"in a MonoVertex":          {harness.StartMap, "map", "NUMAFLOW_MONO_VERTEX_NAME"},
		"as a transformer":         {harness.StartTransformer, "transform", "NUMAFLOW_PIPELINE_NAME"},
		"in a transformer's place": {harness.StartTransformer, "map", "NUMAFLOW_PIPELINE_NAME"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			filter, err := c.start(t.Context(), testkit.Command(c.command+" chain", map[string]string{"CHAIN_STEPS": steps, c.variable: "p"}))
			testkit.Check(t, err)
			closeAtEnd(t, filter)
			want, _, err := filter.Map(t.Context(), events)
			testkit.Check(t, err)
			packs, _, err := filter.Map(t.Context(), []event.Message{packOf(events)})
			testkit.Check(t, err)
			got := unpacked(t, packs...)
			byID := func(a, b event.Message) int { return strings.Compare(a.ID.String(), b.ID.String()) }
			if slices.SortFunc(got, byID); len(want) != 9 || len(packs) >= 9 || !reflect.DeepEqual(got, slices.SortedFunc(slices.Values(want), byID)) {
				t.Errorf("%d packs hold\n%+v\nwant\n%+v", len(packs), got, want)
			}
			if keepsTime := want[0].EventTime.Equal(nodetest.EventTime); keepsTime != (c.command == "map") {
				t.Errorf("the event time is %s", want[0].EventTime)
			}
		})
	}
}

func TestAPackWhoseOutputsExceedOneReplyFailsSomeEvents(t *testing.T) {
	t.Parallel()
	filter, err := harness.StartMap(t.Context(), testkit.Command("map jq", map[string]string{"JQ_EXPRESSION": `{x: ("x" * .n)}`, "JQ_TIMEOUT": "1m"}))
	testkit.Check(t, err)
	closeAtEnd(t, filter)
	packs, _, err := filter.Map(t.Context(), []event.Message{packOf(nodetest.Messages(slices.Repeat([]string{`{"n":1000000}`}, 70)...))})
	testkit.Check(t, err)
	events := unpacked(t, packs...)
	failed := slices.DeleteFunc(slices.Clone(events), func(m event.Message) bool { return !m.Failed() || !strings.Contains(m.Reason(), node.PackEvents) })
	if len(events) != 70 || len(failed) != 21 {
		t.Errorf("got %d events, of which %d have failed", len(events), len(failed))
	}
}

func startFileSink(t *testing.T, onReject string) (sink *harness.Sink, dir string) {
	dir = t.TempDir()
	sink, err := harness.StartSink(t.Context(), testkit.Command("sink file", map[string]string{"FILE_PATH": dir + "/%{to}", "FILE_ON_REJECT": onReject}), wire.Sink)
	testkit.Check(t, err)
	closeAtEnd(t, sink)
	return sink, dir
}

var partlyRejected = []event.Message{packOf(nodetest.Messages(`{"to":"a"}`, `{"n":1}`, `{"to":"a","n":2}`, `{"n":3}`))}

func TestASinkForwardsOnlyThePacksRejectedEvents(t *testing.T) {
	t.Parallel()
	sink, _ := startFileSink(t, "forward")
	results, err := sink.Write(t.Context(), partlyRejected)
	testkit.Check(t, err)
	letters := nodetest.Payloads(unpacked(t, *results[0].Forward))
	if len(letters) != 2 || !strings.Contains(letters[0], `{"n":1}`) || !strings.Contains(letters[1], `{"n":3}`) || !strings.Contains(letters[1], `"error":`) {
		t.Errorf("the letters are %s", letters)
	}
}

func TestTheRetriesOfAPackStoreNoEventTwice(t *testing.T) {
	t.Parallel()
	sink, dir := startFileSink(t, "block")
	for range 3 {
		if results, err := sink.Write(t.Context(), partlyRejected); err != nil || results[0].Status != node.Failed {
			t.Fatalf("got %v and %v", results, err)
		}
	}
	if got := testkit.ReadFile(t, dir+"/a"); strings.Count(got, "\n") != 2 {
		t.Errorf("the file holds %q", got)
	}
}

func TestAPackOfALaterVersionStaysInItsBuffer(t *testing.T) {
	t.Parallel()
	later := packOf(nodetest.Messages(`{"to":"a"}`))
	later.Payload[len("numastash pack ")] = '2'
	sink, _ := startFileSink(t, "forward")
	if results, err := sink.Write(t.Context(), []event.Message{later}); err != nil || results[0].Status != node.Failed || !strings.Contains(results[0].Reason, "same version") {
		t.Errorf("the sink answers %v and %v", results, err)
	}
	filter, err := harness.StartMap(t.Context(), testkit.Command("map mutate", nil))
	testkit.Check(t, err)
	closeAtEnd(t, filter)
	if out, _, err := filter.Map(t.Context(), []event.Message{later}); err == nil || !strings.Contains(err.Error(), "nacked") {
		t.Errorf("the map answers %v and %v", out, err)
	}
}

func TestOnlyTheTagsOfEdgesPartAPack(t *testing.T) {
	for listed, want := range map[string]string{"": "[a] [b] [c]", "[b]": "[] [b]", "[]": "[]"} {
		t.Run(listed, func(t *testing.T) {
			t.Parallel()
			filter, err := harness.StartTransformer(t.Context(), testkit.Command("map route", map[string]string{"ROUTE_RULES": `{a: "message == 'a'", b: "message == 'b'"}`, "ROUTE_DEFAULT": "c", node.EdgeTags: listed}))
			testkit.Check(t, err)
			closeAtEnd(t, filter)
			pack := packOf(nodetest.Messages("a", "b", "c", "a"))
			packs, _, err := filter.Map(t.Context(), []event.Message{pack})
			testkit.Check(t, err)
			var got []string
			for _, m := range packs {
				got = append(got, fmt.Sprint(m.Tags))
			}
			if strings.Join(got, " ") != want || len(unpacked(t, packs...)) != 4 {
				t.Errorf("the packs have the tags %s, want %s", got, want)
			}
		})
	}
}
