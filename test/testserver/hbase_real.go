package testserver

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// createRealTable gives the test a namespace of its own, and a way to the gateway that leads through the gate.
func (h *HBase) createRealTable() {
	gateway, err := url.Parse(h.real)
	if err != nil {
		h.tb.Fatal(err)
	}
	namespace := "test_" + rand.Text()
	h.Table = namespace + ":t"
	h.call(http.MethodPost, "namespaces/"+namespace, "{}")
	h.call(http.MethodPut, h.Table+"/schema", `{"ColumnSchema":[{"name":"d"}]}`)
	h.URL = h.Serve(h.tb, NewProxy(gateway))
}

func (h *HBase) realRows() map[string]map[string]string {
	var set cellSet
	if err := json.Unmarshal(h.call(http.MethodGet, h.Table+"/*", ""), &set); err != nil {
		h.tb.Fatal(err)
	}
	rows := map[string]map[string]string{}
	for _, row := range set.Row {
		cells := map[string]string{}
		for _, cell := range row.Cell {
			cells[string(cell.Column)] = string(cell.Value)
		}
		rows[string(row.Key)] = cells
	}
	return rows
}

func (h *HBase) call(method, path, body string) []byte {
	h.tb.Helper()
	request, err := http.NewRequestWithContext(h.tb.Context(), method, h.real+"/"+path, strings.NewReader(body))
	if err != nil {
		h.tb.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		h.tb.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		h.tb.Fatalf("%s %s: %s %.300s (%v)", method, path, response.Status, reply, err)
	}
	return reply
}
