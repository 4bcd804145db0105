package metrics

import (
	"maps"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/numastash/numastash/pkg/node"
)

type labels struct {
	vertex, node, id string
}

func describe(name, help string) *prometheus.Desc {
	return prometheus.NewDesc("numastash_"+name, help, []string{"vertex", "node", "id"}, nil)
}

var (
	eventsIn       = describe("events_in_total", "Events that reached the node, without their retries.")
	eventsOut      = describe("events_out_total", "Events that left the node, failed ones too; for a sink, those that it stored.")
	eventsFailed   = describe("events_failed_total", "Events on which the node failed; for a sink, at each attempt.")
	eventsDropped  = describe("events_dropped_total", "Events that the node dropped.")
	eventsRejected = describe("events_rejected_total", "Events that a sink's destination will never take.")
	eventsLate     = describe("events_late_total", "Events that came too late for their window.")
	retries        = describe("retries_total", "Times that the node tried a batch, or a call to its server, again.")
	lossWarnings   = describe("loss_warnings_total", "Times that a source or sink met a sign that events may be gone.")
	processingTime = describe("processing_seconds_total", "Time spent in the node.")
	sourceLag      = describe("source_lag_seconds", "How long the oldest input that is not acknowledged has waited.")
	backlogEvents  = describe("source_backlog_events", "Events and messages that wait to be read or acknowledged.")
	backlogBytes   = describe("source_backlog_bytes", "Bytes of files and objects that wait to be read.")

	eventsUnrouted = prometheus.NewDesc("numastash_events_unrouted_total", "Outputs that no edge took.", []string{"vertex"}, nil)
)

// totals are plain integers because a step adds to them for each event, and Prometheus's own counters cost several times as much.
type totals struct {
	isSink, tagsLate bool

	in, out, failed, dropped, rejected, late, retries, lossWarnings, nanoseconds atomic.Int64
}

func (t *totals) add(tally node.Tally) {
	add := func(total *atomic.Int64, count int64) {
		if count != 0 {
			total.Add(count)
		}
	}
	add(&t.in, int64(tally.In))
	add(&t.out, int64(tally.Out))
	add(&t.failed, int64(tally.Failed))
	add(&t.dropped, int64(tally.Dropped))
	add(&t.rejected, int64(tally.Rejected))
	add(&t.late, int64(tally.Late))
	add(&t.retries, int64(tally.Retries))
	add(&t.lossWarnings, int64(tally.LossWarnings))
	add(&t.nanoseconds, tally.Time.Nanoseconds())
}

func (t *totals) values() map[*prometheus.Desc]float64 {
	load := func(total *atomic.Int64) float64 { return float64(total.Load()) }
	values := map[*prometheus.Desc]float64{
		eventsIn: load(&t.in), eventsOut: load(&t.out), eventsFailed: load(&t.failed), eventsDropped: load(&t.dropped),
		retries: load(&t.retries), lossWarnings: load(&t.lossWarnings), processingTime: time.Duration(t.nanoseconds.Load()).Seconds(),
	}
	if t.isSink {
		values[eventsRejected] = load(&t.rejected)
	}
	if t.tagsLate {
		values[eventsLate] = load(&t.late)
	}
	return values
}

func (r *Registry) collect(out chan<- prometheus.Metric) {
	r.mu.Lock()
	nodes, backlogs, unrouted := maps.Clone(r.nodes), maps.Clone(r.backlogs), r.unrouted
	r.mu.Unlock()
	send := func(of labels, kind prometheus.ValueType, values map[*prometheus.Desc]float64) {
		for metric, value := range values {
			out <- prometheus.MustNewConstMetric(metric, kind, value, of.vertex, of.node, strings.ToValidUTF8(of.id, "?"))
		}
	}
	for of, counted := range nodes {
		send(of, prometheus.CounterValue, counted.values())
	}
	for of, shards := range backlogs {
		var sum node.Backlog
		for _, measure := range shards {
			sum = sum.Plus(measure())
		}
		send(of, prometheus.GaugeValue, map[*prometheus.Desc]float64{sourceLag: sum.Lag.Seconds(), backlogEvents: float64(sum.Events), backlogBytes: float64(sum.Bytes)})
	}
	if unrouted == nil {
		return
	}
	for vertex, count := range unrouted() {
		out <- prometheus.MustNewConstMetric(eventsUnrouted, prometheus.CounterValue, float64(count), vertex)
	}
}
