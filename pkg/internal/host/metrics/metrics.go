// Package metrics counts what each node and chain step does, for Prometheus.
package metrics

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/numastash/numastash/pkg/node"
)

// Registry holds a process's metrics.
type Registry struct {
	registry *prometheus.Registry

	mu       sync.Mutex
	nodes    map[labels]*totals
	backlogs map[labels][]func() node.Backlog // one for each shard
	unrouted func() map[string]int64
}

// NewRegistry returns a registry with the Go runtime's and the process's metrics.
func NewRegistry() *Registry {
	r := &Registry{registry: prometheus.NewRegistry(), nodes: map[labels]*totals{}, backlogs: map[labels][]func() node.Backlog{}}
	r.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	r.registry.MustRegister(prometheus.CollectorFunc(r.collect))
	return r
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

// Counters is the [node.Metrics] of the registry. Nodes with the same labels share their series.
func (r *Registry) Counters(m node.Measured) node.Counters {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := labels{m.Vertex, m.Node, m.ID}
	if r.nodes[key] == nil {
		r.nodes[key] = &totals{isSink: m.Kind == node.KindSink, tagsLate: m.TagsLate}
	}
	if m.Backlog != nil {
		r.backlogs[key] = append(r.backlogs[key], m.Backlog)
	}
	return r.nodes[key].add
}

// WatchUnrouted serves the counts, by vertex, of the outputs that no edge has taken.
func (r *Registry) WatchUnrouted(counts func() map[string]int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unrouted = counts
}
