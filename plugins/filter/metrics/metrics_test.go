package metrics_test

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/chain"
	"github.com/numastash/numastash/plugins/filter/clone"
	"github.com/numastash/numastash/plugins/filter/metrics"
	"github.com/numastash/numastash/test/testkit"
)

type variables = map[string]string

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", metrics.Node)
}

var ownFields = regexp.MustCompile(`^\{"@timestamp":"2000-[^"]+","@version":"1","message":"[^"]*",`)

// reports takes payloads and pauses, and returns the metrics events without their first fields.
func reports(t *testing.T, options string, script ...string) (found []string) {
	synctest.Test(t, func(t *testing.T) {
		mapper := nodetest.Mapper(t, chain.Node, variables{"CHAIN_STEPS": "- metrics: {" + options + "}"}, metrics.Node)
		for _, step := range script {
			if pause, err := time.ParseDuration(step); err == nil {
				time.Sleep(pause)
				continue
			}
			out := nodetest.Payloads(nodetest.Map(t, mapper, step))
			testkit.Equal(t, "the counted event", out[0], step)
			for _, report := range out[1:] {
				found = append(found, ownFields.ReplaceAllString(report, "{"))
			}
		}
	})
	return found
}

func TestReports(t *testing.T) {
	for name, c := range map[string]struct {
		options      string
		script, want []string
	}{
		"none before the interval": {"meter: n", []string{"{}", "4s", "{}"}, nil},
		"the event that brings one counts for the next": {"meter: n, rates: [], add_tag: metric, add_field: {of: '%{[n][count]} %{a}'}",
			[]string{"text", "5s", `{ "a": 1 }`, "{}", "1h", "plain text"},
			[]string{`{"n":{"count":1},"of":"1 %{a}","tags":["metric"]}`, `{"n":{"count":3},"of":"3 %{a}","tags":["metric"]}`}},
		"clearing": {"meter: n, rates: [], clear_interval: 10", []string{"{}", "5s", "{}", "5s", "{}", "5s", "{}"},
			[]string{`{"n":{"count":1}}`, `{"n":{"count":2}}`, `{"n":{"count":1}}`}},
		"names from events": {"meter: ['[http][%{s}]', '%{s}'], rates: []", []string{`{"s":200}`, `{"s":"[a][b]"}`, `{"s":200}`, "5s", "{}"},
			[]string{`{"200":{"count":2},"[a][b]":{"count":1},"http":{"200":{"count":2},"[a][b]":{"count":1}}}`}},
		"old events": {"meter: n, rates: [], ignore_older_than: 10",
			[]string{`{"@timestamp":"1999-12-31T23:59:49Z"}`, `{"@timestamp":"1999-12-31T23:59:51Z"}`, "5s", "{}"}, []string{`{"n":{"count":1}}`}},
		"a timer": {"timer: {t: '%{v}'}, rates: [5], percentiles: [1, 99.9]", []string{`{"v":1}`, `{"v":" 3"}`, `{"v":5.0}`, "5s", "{}"},
			[]string{`{"t":{"count":3,"rate_5m":0.6,"min":1.0,"max":5.0,"stddev":2.0,"mean":3.0,"p1":1.0,"p99.9":5.0}}`}},
		"values that are no durations": {"timer: {t: '%{v}'}", []string{"{}", `{"v":"12ms"}`, `{"v":-1}`, `{"v":"NaN"}`, `{"v":1e300}`, "5s", "{}"},
			[]string{`{"_uncounted":{"bad_value":5}}`}},
		"names past the limits": {"meter: '%{s}', rates: [], max_names: 1",
			[]string{`{"s":"tags"}`, `{"s":""}`, `{"s":"` + strings.Repeat("x", 257) + `"}`, `{"s":"a"}`, `{"s":"b"}`, `{"s":"a"}`, "5s", "{}"},
			[]string{`{"a":{"count":2},"_uncounted":{"bad_name":3,"too_many_names":1}}`}},
	} {
		t.Run(name, func(t *testing.T) { testkit.Equal(t, "the reports", reports(t, c.options, c.script...), c.want) })
	}
}

func TestRatesAndPercentiles(t *testing.T) {
	var script []string
	for n := range 1000 { // 100 a second, and then a minute's silence
		script = append(script, fmt.Sprintf(`{"v":%d}`, n*7%1000+1), "10ms")
	}
	found := reports(t, "timer: {t: '%{v}'}, flush_interval: 60, percentiles: [1, 50, 99]", append(script, "1m", "{}")...)
	var report struct{ T map[string]float64 }
	testkit.Check(t, json.Unmarshal([]byte(found[0]), &report))
	for figure, want := range map[string]float64{
		"count": 1000, "rate_1m": 100 / math.E, "rate_5m": 100 * math.Exp(-0.2), "rate_15m": 100 * math.Exp(-1.0/15), "mean": 500.5, "stddev": 288.8, "p1": 10, "p50": 500, "p99": 990,
	} {
		if got := report.T[figure]; math.Abs(got-want) > want/100 {
			t.Errorf("%s is %v, want %v", figure, got, want)
		}
	}
}

func TestAReportTakesNothingFromTheEventThatBringsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		steps := "[{clone: {clones: a, add_tag: copy}}, {metrics: {meter: n, rates: []}}, {clone: {clones: b}}]"
		mapper := nodetest.Mapper(t, chain.Node, variables{"CHAIN_STEPS": steps}, metrics.Node, clone.Node)
		in := []event.Message{{
			Payload: []byte(`{"user":"ann"}`), ID: event.NewID("x"), Keys: []string{"k"}, Headers: variables{"h": "v"}, Metadata: []byte(`{"m":1}`),
			Foreign: map[string]map[string][]byte{"g": nil}, SourceTags: []string{"source"}, EventTime: nodetest.EventTime,
		}}
		first, _, err := mapper.Map(t.Context(), in)
		testkit.Check(t, err)
		time.Sleep(5 * time.Second)
		again, _, err := mapper.Map(t.Context(), in)
		testkit.Check(t, err)
		testkit.Equal(t, "how many leave", []int{len(first), len(again)}, []int{4, 6})
		describe := func(m event.Message) string {
			return fmt.Sprint(m.ID, m.Keys, m.Headers, m.Foreign, m.Tags, string(m.Metadata), m.EventTime)
		}
		for i := range first {
			testkit.Equal(t, "a redelivered event", string(again[i].Payload)+describe(again[i]), string(first[i].Payload)+describe(first[i]))
		}
		testkit.Equal(t, "the report", ownFields.ReplaceAllString(string(again[4].Payload), "{"), `{"n":{"count":2}}`)
		for _, report := range again[4:] {
			testkit.Equal(t, "what it carries", describe(report), describe(event.Message{EventTime: nodetest.EventTime}))
		}
	})
}
