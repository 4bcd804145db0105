// Package metrics counts what each node and chain step does, for Prometheus.
package metrics

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/numastash/numastash/pkg/node"
)

// Registry holds a process's metrics.
type Registry struct {
	registry                                        *prometheus.Registry
	in, out, failed, dropped, lossWarnings, seconds *prometheus.CounterVec
}

// NewRegistry returns a registry with the Go runtime's and the process's metrics.
func NewRegistry() *Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string) *prometheus.CounterVec {
		options := prometheus.CounterOpts{Namespace: "numastash", Name: name, Help: help}
		vector := prometheus.NewCounterVec(options, []string{"vertex", "node", "id"})
		registry.MustRegister(vector)
		return vector
	}
	return &Registry{
		registry:     registry,
		in:           counter("events_in_total", "Events that reached the node."),
		out:          counter("events_out_total", "Events that left the node, failed ones too; for a sink, those that it stored."),
		failed:       counter("events_failed_total", "Events on which the node failed."),
		dropped:      counter("events_dropped_total", "Events that the node dropped."),
		lossWarnings: counter("loss_warnings_total", "Times that a source or sink met a sign that events may be gone."),
		seconds:      counter("processing_seconds_total", "Time spent in the node."),
	}
}

// Serve answers GET /metrics at a TCP address until stop is called.
func (r *Registry) Serve(address string, log *slog.Logger) (stop func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve metrics: %w", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(r.registry, promhttp.HandlerOpts{}))
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("metrics are no longer served", "error", err)
		}
	}()
	log.Info("serving metrics", "address", listener.Addr().String())
	return func() { _ = server.Close() }, nil
}

// Counters is the [node.Metrics] of the registry.
func (r *Registry) Counters(vertex, name, id string) node.Counters {
	of := func(vector *prometheus.CounterVec) prometheus.Counter {
		return vector.WithLabelValues(vertex, name, id)
	}
	in, out, failed, dropped := of(r.in), of(r.out), of(r.failed), of(r.dropped)
	lossWarnings, seconds := of(r.lossWarnings), of(r.seconds)
	return func(t node.Tally) {
		in.Add(float64(t.In))
		out.Add(float64(t.Out))
		failed.Add(float64(t.Failed))
		dropped.Add(float64(t.Dropped))
		lossWarnings.Add(float64(t.LossWarnings))
		seconds.Add(t.Time.Seconds())
	}
}
