package testserver

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
)

// HBase is a table with the family d, behind the REST gateway at TEST_HBASE_ENDPOINT or else a stand-in.
// The region server takes cells of up to 1000 bytes, and the gateway of up to 2000.
type HBase struct {
	Gate
	URL, Table string

	tb   testing.TB
	real string
	mu   sync.Mutex
	rows map[string]map[string]string
}

// NewHBase starts one.
func NewHBase(tb testing.TB) *HBase {
	h := &HBase{Table: "ns:t", tb: tb, real: os.Getenv("TEST_HBASE_ENDPOINT"), rows: map[string]map[string]string{}}
	if h.real != "" {
		h.createRealTable()
		return h
	}
	routes := http.NewServeMux()
	routes.HandleFunc("PUT /ns:t/{row}", h.put)
	routes.HandleFunc("GET /ns:t/schema", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"name":"ns:t","ColumnSchema":[{"name":"d","VERSIONS":"1"}],"IS_META":"false"}`)
	})
	h.URL = h.Serve(tb, routes)
	return h
}

// Rows returns each row's cells.
func (h *HBase) Rows() map[string]map[string]string {
	if h.real != "" {
		return h.realRows()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return maps.Clone(h.rows)
}

type cellSet struct {
	Row []struct {
		Key  []byte
		Cell []struct {
			Column []byte
			Value  []byte `json:"$"`
		}
	}
}

func (h *HBase) put(w http.ResponseWriter, r *http.Request) {
	var set cellSet
	if r.Header.Get("Content-Encoding") == "gzip" {
		unpacked, err := gzip.NewReader(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.Body = unpacked
	}
	if r.Header.Get("Content-Type") != "application/json" || json.NewDecoder(r.Body).Decode(&set) != nil {
		http.Error(w, "Unsupported Media Type", http.StatusUnsupportedMediaType)
		return
	}
	written := map[string]map[string]string{}
	for _, row := range set.Row {
		cells := map[string]string{}
		for _, cell := range row.Cell {
			switch cells[string(cell.Column)] = string(cell.Value); {
			case len(cell.Value) > 2000:
				http.Error(w, "Bad request\r\njava.lang.IllegalArgumentException: KeyValue size too large", http.StatusBadRequest)
				return
			case len(cell.Value) > 1000:
				http.Error(w, "Unavailable\r\norg.apache.hadoop.hbase.DoNotRetryIOException: Cell[…] with size 1527 exceeds limit of 1000 bytes", http.StatusServiceUnavailable)
				return
			case cell.Value == nil:
				http.Error(w, "Bad request\r\njava.lang.NullPointerException", http.StatusBadRequest)
				return
			case !strings.HasPrefix(string(cell.Column), "d:"):
				http.Error(w, "Not found\r\norg.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException", http.StatusNotFound)
				return
			}
		}
		if written[string(row.Key)] == nil { // HBase promises no order within a request, so here the first wins
			written[string(row.Key)] = cells
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.Copy(h.rows, written)
}
