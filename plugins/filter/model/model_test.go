package model

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/pkg/testserver"
)

// standIn serves the model m, whose outputs are its inputs, and which throws on 13.
// While failures is above 0, it answers all with status instead.
type standIn struct {
	status   int
	failures atomic.Int32
	request  atomic.Value
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request struct{ Inputs json.RawMessage }
	switch path := strings.Replace(r.URL.Path, "/versions/7", "", 1); {
	case s.failures.Add(-1) >= 0:
		http.Error(w, `{"error":"not now"}`, s.status)
	case r.Method == http.MethodGet && path == "/v2/models/m/ready":
	case r.Method != http.MethodPost || path != "/v2/models/m/infer" || json.Unmarshal(body, &request) != nil:
		http.NotFound(w, r)
	case strings.Contains(string(body), "13"):
		http.Error(w, `{"error":"unlucky"}`, http.StatusInternalServerError)
	default:
		s.request.Store(r.URL.Path + " " + string(body))
		fmt.Fprintf(w, `{"model_name":"m","id":"1","outputs":%s}`, request.Inputs)
	}
}

func (s *standIn) mapper(t *testing.T, more map[string]string) *node.Mapper {
	variables := map[string]string{"MODEL_ENDPOINT": new(testserver.Gate).Serve(t, s), "MODEL_NAME": "m", "MODEL_INPUTS": "{x: a}"}
	maps.Copy(variables, more)
	return nodetest.Mapper(t, Node, variables)
}

func TestRequestAndOutputs(t *testing.T) {
	var server standIn
	out := nodetest.Map(t, server.mapper(t, map[string]string{
		"MODEL_INPUTS": "{x: [a, b], id: id}", "MODEL_DATATYPES": "{id: uint64}", "MODEL_SHAPES": "{x: [-1, 2], id: [1]}", "MODEL_OUTPUTS": "x", "MODEL_VERSION": "7",
	}), `{"a":" 1.5","b":[[2.5],[3.5,4.5]],"id":18446744073709551615}`)
	const request = `/v2/models/m/versions/7/infer {"inputs":[{"name":"x","shape":[2,2],"datatype":"FP32","data":[1.5,2.5,3.5,4.5]},` +
		`{"name":"id","shape":[1],"datatype":"UINT64","data":[18446744073709551615]}],"outputs":[{"name":"x"}]}`
	if got := string(out[0].Payload); server.request.Load() != request || !strings.HasSuffix(got, `"prediction":{"x":[1.5,2.5,3.5,4.5],"id":18446744073709551615}}`) {
		t.Errorf("%s gives %s", server.request.Load(), got)
	}
}

func TestValues(t *testing.T) {
	for _, c := range [][3]string{
		{"FP32", `null`, "no value for"}, {"FP32", `"NaN"`, "does not fit"}, {"FP32", `1e39`, "does not fit"}, {"FP32", `[]`, "do not fit the shape"},
		{"INT8", `128`, "does not fit"}, {"INT8", `1.5`, "does not fit"}, {"INT8", `2.0`, `{"x":2}`}, {"UINT8", `-1`, "does not fit"},
		{"BOOL", `"true"`, `{"x":true}`}, {"BYTES", `1.10`, `{"x":"1.10"}`}, {"INT8", `13`, "unlucky"},
	} {
		out := nodetest.Map(t, new(standIn).mapper(t, map[string]string{"MODEL_DATATYPES": "{x: " + c[0] + "}"}), `{"a":`+c[1]+`}`)
		if got := string(out[0].Payload) + out[0].Reason(); !strings.Contains(got, c[2]) {
			t.Errorf("%s: %s", c, got)
		}
	}
}

func TestAnOutageTagsNothing(t *testing.T) {
	for _, status := range []int{200, 400, 401, 404, 429, 500, 503} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			t.Parallel()
			server := &standIn{status: status}
			mapper := server.mapper(t, nil)
			for _, failures := range []int32{4, 1, 4} { // before and after the first answer
				server.failures.Store(failures)
				if out := nodetest.Map(t, mapper, `{"a":1}`); out[0].Failed() {
					t.Error(out[0].Reason())
				}
			}
			if out := nodetest.Map(t, mapper, `{"a":13}`, `{"a":2}`); !out[0].Failed() || out[1].Failed() {
				t.Error(nodetest.Payloads(out))
			}
		})
	}
}

func TestTimeout(t *testing.T) {
	out := nodetest.Map(t, new(standIn).mapper(t, map[string]string{"MODEL_NAME": "other", "MODEL_OUTAGE_TIMEOUT": "100ms"}), `{"a":1}`)
	if reason := out[0].Reason(); !strings.Contains(reason, "gave up after 100ms") {
		t.Error(reason)
	}
}

func TestConnect(t *testing.T) {
	for name, isThere := range map[string]bool{"m": true, "other": false} {
		if err := new(standIn).mapper(t, map[string]string{"MODEL_NAME": name}).Connector()(t.Context()); (err == nil) != isThere {
			t.Errorf("%s: %v", name, err)
		}
	}
}
