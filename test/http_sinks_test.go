package test

import (
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/test/testserver"
)

func TestAPISinkConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		gate, stored := &testserver.Gate{}, &sharedText{}
		address := gate.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, err := io.ReadAll(r.Body); string(body) == `{"message":"bad"}` {
				w.WriteHeader(http.StatusUnprocessableEntity)
			} else if err == nil {
				_, _ = stored.Write(append(body, '\n'))
			}
		}))
		return conformance.Destination{
			Command: command("sink api", map[string]string{"API_URL": address + "/%{message}"}),
			Stored:  func() []string { return strings.Fields(stored.String()) }, Outage: gate, Unacceptable: []byte("bad"),
		}
	})
}

func TestHBaseSinkConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		h := testserver.NewHBase(t)
		return conformance.Destination{
			Command: command("sink hbase", map[string]string{"HBASE_ENDPOINT": h.URL, "HBASE_TABLE": h.Table, "HBASE_ROW_KEY": "%{message}", "HBASE_COLUMNS": `{"d:m": message}`}),
			Stored:  func() []string { return slices.Collect(maps.Keys(h.Rows())) }, Outage: &h.Gate, Unacceptable: []byte(strings.Repeat("x", 1001)),
		}
	})
}
