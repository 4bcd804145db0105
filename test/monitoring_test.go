package test

import (
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/pkg/numaflow/wire"
	"github.com/numastash/numastash/test/testkit"
)

func promtool(t *testing.T, dir, stdin string, args ...string) {
	t.Helper()
	nodetest.Needs(t, "promtool")
	command := exec.Command("promtool", args...)
	command.Dir, command.Stdin = dir, strings.NewReader(stdin)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("promtool %s: %v\n%s", args, err, output)
	}
}

// awaitMetrics returns the page once it has lines that start with each of the samples.
func awaitMetrics(t *testing.T, address string, samples ...string) (page string) {
	t.Helper()
	for _, sample := range samples {
		testkit.Await(t, sample, func() bool {
			_, page = request(t, "GET", "http://"+address+"/metrics", "")
			return strings.Contains(page, "\nnumastash_"+sample)
		})
	}
	return page
}

func TestAlertRules(t *testing.T) {
	t.Parallel()
	var resource struct{ Spec yaml.Node }
	testkit.Check(t, yaml.Unmarshal([]byte(testkit.ReadFile(t, repository(t, "manifests/monitoring/alerts.yaml"))), &resource))
	rules, err := yaml.Marshal(&resource.Spec)
	testkit.Check(t, err)
	dir, tests := t.TempDir(), testkit.ReadFile(t, "testdata/monitoring/alerts_test.yaml")
	testkit.WriteFile(t, dir, "alerts.yaml", string(rules))
	promtool(t, dir, "", "check", "rules", "alerts.yaml")
	promtool(t, dir, "", "test", "rules", testkit.WriteFile(t, dir, "tests.yaml", tests))
	manual := testkit.ReadFile(t, repository(t, "docs/operating.md"))
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(string(rules), -1) {
		if !strings.Contains(tests, alert[1]) || !strings.Contains(manual, alert[1]) {
			t.Errorf("%s needs a test, and a row in the manual", alert[1])
		}
	}
}

func TestDashboardQueriesParse(t *testing.T) {
	t.Parallel()
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	testkit.Check(t, json.Unmarshal([]byte(testkit.ReadFile(t, repository(t, "manifests/monitoring/dashboard.json"))), &dashboard))
	rules := ""
	for i, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			rules += fmt.Sprintf("{record: panel_%d, expr: %q},\n", i+1, strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"))
		}
	}
	if rules == "" {
		t.Fatal("the dashboard has no queries")
	}
	dir := t.TempDir()
	promtool(t, dir, "", "check", "rules", testkit.WriteFile(t, dir, "queries.yaml", "{groups: [{name: dashboard, rules: [\n"+rules+"]}]}"))
}

func TestKustomizeBuildsTheMonitoring(t *testing.T) {
	t.Parallel()
	built := kustomize(t, repository(t, "manifests/monitoring"))
	for want, count := range map[string]int{"kind: PrometheusRule": 1, `"uid": "numastash"`: 1, "targetLabel: pipeline": len(containerPlaces)} {
		testkit.Equal(t, want, strings.Count(built, want), count)
	}
}

const troubledPipeline = `apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata: {name: p}
spec:
  vertices:
    - {name: in, source: {udsource: {container: {image: i, args: [source, stdin]}}}}
    - {name: sort, udf: {container: {image: i, args: [map, chain], env: [{name: CHAIN_STEPS, value: '[{late: {on_failure: drop}}, {if: ''[message] == "stray"'', then: [{mutate: {add_tag: stray}}]}]'}]}}}
    - name: out
      sink:
        udsink: {container: {image: i, args: [sink, picky], env: [{name: PICKY_ON_REJECT, value: fallback}]}}
        fallback: {blackhole: {}}
  edges:
    - {from: in, to: sort}
    - {from: sort, to: out, conditions: {tags: {operator: not, values: [stray]}}}
`

func TestMetricsOfARun(t *testing.T) {
	t.Parallel()
	r := start(t, []string{"NUMASTASH_METRICS_ADDR=127.0.0.1:0"}, "run", testkit.WriteFile(t, t.TempDir(), "p.yaml", troubledPipeline))
	address := r.await(r.stderr, `address=(\S+)`)[1]
	_, err := io.WriteString(r.stdin, "ok\nbad\nstray\nlate\n")
	testkit.Check(t, err)
	const sink, source = `{id="picky",node="picky",vertex="out"} `, `{id="stdin",node="stdin",vertex="in"} `
	awaitMetrics(t, address,
		"events_out_total"+sink+"2\n", "events_in_total"+sink+"3\n", "retries_total"+sink+"2\n", "events_rejected_total"+sink+"1\n",
		`events_unrouted_total{vertex="sort"} 1`, "source_backlog_events"+source+"0\n", "source_lag_seconds"+source+"0\n")
	written := time.Now()
	_, err = io.WriteString(r.stdin, "down\n")
	testkit.Check(t, err)
	page := awaitMetrics(t, address, "source_backlog_events"+source+"1\n")
	testkit.Await(t, "the lag is that of the waiting event", func() bool {
		_, sample, _ := strings.Cut(awaitMetrics(t, address, "source_lag_seconds"+source), "\nnumastash_source_lag_seconds"+source)
		var lag float64
		_, err := fmt.Sscan(sample, &lag)
		return err == nil && lag > 0 && lag <= time.Since(written).Seconds()
	})

	for _, file := range []string{"manifests/monitoring/alerts.yaml", "manifests/monitoring/dashboard.json", "docs/operating.md"} {
		for _, name := range regexp.MustCompile(`\bnumastash_\w+`).FindAllString(testkit.ReadFile(t, repository(t, file)), -1) {
			if !strings.Contains(page, "\n"+name+"{") {
				t.Errorf("%s names %s, which is not served", file, name)
			}
		}
	}
	for _, name := range regexp.MustCompile(`\b(process|go)_\w+`).FindAllString(testkit.ReadFile(t, repository(t, "manifests/monitoring/dashboard.json")), -1) {
		if !strings.Contains(page, "\n"+name+" ") {
			t.Errorf("the dashboard names %s, which is not served", name)
		}
	}
	promtool(t, "", page, "check", "metrics")
}

func TestAPodsSinkCountsARetriedEventOnce(t *testing.T) {
	t.Parallel()
	log := &testkit.SharedText{}
	command := testkit.Command("sink picky", map[string]string{"NUMASTASH_METRICS_ADDR": "127.0.0.1:0"})
	command.Stderr = log
	sink, err := harness.StartSink(t.Context(), command, wire.Sink)
	testkit.Check(t, err)
	defer func() { testkit.Check(t, sink.Close()) }()
	for _, text := range []string{"late", "late", "late", "ok", "bad", "bad"} {
		_, err := sink.Write(t.Context(), []event.Message{{Payload: []byte(`{"message":"` + text + `"}`)}})
		testkit.Check(t, err)
	}
	address := regexp.MustCompile(`address=(\S+)`)
	testkit.Await(t, "the log names the address", func() bool { return address.MatchString(log.String()) })
	_, page := request(t, "GET", "http://"+address.FindStringSubmatch(log.String())[1]+"/metrics", "")
	for name, want := range map[string]string{"events_in": "3", "events_out": "2", "events_failed": "4", "events_rejected": "1", "retries": "3"} {
		testkit.Equal(t, name, regexp.MustCompile(`numastash_` + name + `_total\{.*\} (\d+)`).FindStringSubmatch(page)[1], want)
	}
}
