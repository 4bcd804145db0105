package model

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testserver"
)

func (s *modelServer) mapper(t *testing.T, more map[string]string) *node.Mapper {
	variables := map[string]string{"MODEL_ENDPOINT": new(testserver.Gate).Serve(t, s), "MODEL_NAME": "m", "MODEL_INPUTS": "{x: a}"}
	maps.Copy(variables, more)
	return nodetest.Mapper(t, Node, variables)
}

func TestRequestAndOutputs(t *testing.T) {
	var server modelServer
	out := nodetest.Map(t, server.mapper(t, map[string]string{
		"MODEL_INPUTS": "{x: [a, b], id: id}", "MODEL_DATATYPES": "{id: uint64}", "MODEL_SHAPES": "{x: [-1, 2], id: [1]}", "MODEL_OUTPUTS": "[x, id]",
	}), `{"a":" 1.5","b":[[2.5],[3.5,4.5]],"id":18446744073709551615}`)
	const request = `/v2/models/m/infer {"inputs":[{"name":"x","shape":[2,2],"datatype":"FP32","data":[1.5,2.5,3.5,4.5]},` +
		`{"name":"id","shape":[1],"datatype":"UINT64","data":[18446744073709551615]}],"outputs":[{"name":"x"},{"name":"id"}]}`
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
		out := nodetest.Map(t, new(modelServer).mapper(t, map[string]string{"MODEL_DATATYPES": "{x: " + c[0] + "}"}), `{"a":`+c[1]+`}`)
		if got := string(out[0].Payload) + out[0].Reason(); !strings.Contains(got, c[2]) {
			t.Errorf("%s: %s", c, got)
		}
	}
}

func TestAnOutageTagsNothing(t *testing.T) {
	for _, status := range []int{200, 400, 401, 404, 429, 500, 503} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			t.Parallel()
			server := &modelServer{status: status, body: `{"error":"not now"}`}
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

func TestAnEventThatThrowsFailsAlone(t *testing.T) {
	mapper := new(modelServer).mapper(t, map[string]string{"NUMASTASH_GIVE_UP_AFTER": "5s"})
	for _, in := range []string{`{"a":1}`, `{"a":13}`, `{"a":2}`} {
		if out := nodetest.Map(t, mapper, in)[0]; out.Failed() != (in == `{"a":13}`) {
			t.Errorf("%s gives %s", in, out.Payload)
		}
	}
}

func TestTimeout(t *testing.T) {
	out := nodetest.Map(t, new(modelServer).mapper(t, map[string]string{"MODEL_NAME": "other", "MODEL_OUTAGE_TIMEOUT": "100ms"}), `{"a":1}`)
	if reason := out[0].Reason(); !strings.Contains(reason, "gave up after 100ms") {
		t.Error(reason)
	}
}

func TestConnect(t *testing.T) {
	for name, isThere := range map[string]bool{"m": true, "loading": false, "other": false} {
		if err := new(modelServer).mapper(t, map[string]string{"MODEL_NAME": name}).Connector()(t.Context()); (err == nil) != isThere {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestReadiness(t *testing.T) {
	for body, isReady := range map[string]bool{"": true, `{"name":"m"}`: true, `{"ready":true}`: true, `{"name":"m","ready":false}`: false} {
		server := &modelServer{status: 200, body: body}
		server.failures.Store(1)
		if err := server.mapper(t, nil).Connector()(t.Context()); (err == nil) != isReady {
			t.Errorf("%s: %v", body, err)
		}
	}
}

func TestAServerWithoutVersionsEndsTheRunAtOnce(t *testing.T) {
	var server modelServer
	_, _, err := server.mapper(t, map[string]string{"MODEL_VERSION": "7", "NUMASTASH_GIVE_UP_AFTER": "2s"}).Map(t.Context(), nodetest.Messages(`{"a":1}`))
	if text := fmt.Sprint(err); !strings.Contains(text, "versioning") || strings.Contains(text, "gave up") {
		t.Error(err)
	}
	if request := fmt.Sprint(server.request.Load()); !strings.HasPrefix(request, "/v2/models/m/versions/7/infer ") {
		t.Error(request)
	}
}

func TestHalfFloats(t *testing.T) {
	const in = `{"a":[0.1,-2.5,65504],"b":0.5,"i":[-128,5],"u":18446744073709551615,"t":[true,false],"s":["é",""]}`
	const halves = `[0.0999755859375,-2.5,65504.0]`
	for _, c := range []struct{ inputs, datatypes, outputs, want string }{
		{"{x: a, y: b}", "{x: FP16, y: FP16}", "", `{"x":` + halves + `,"y":0.5}`},
		{"{x: a, y: b}", "{x: FP16}", "x", `{"x":` + halves + `}`},
		{"{narrow: a}", "", "", `{"narrow":` + halves + `}`},
		{
			"{i: i, l: i, narrow: b, u: u, t: t, s: s, f: b, d: a}", "{i: INT8, l: INT64, u: UINT64, t: BOOL, s: BYTES, d: FP64}", "",
			`{"i":[-128,5],"l":[-128,5],"narrow":0.5,"u":18446744073709551615,"t":[true,false],"s":["é",""],"f":0.5,"d":[0.1,-2.5,65504.0]}`,
		},
	} {
		mapper := new(modelServer).mapper(t, map[string]string{"MODEL_INPUTS": c.inputs, "MODEL_DATATYPES": c.datatypes, "MODEL_OUTPUTS": c.outputs})
		for range 2 { // before and after the server has asked for binary data
			if out := nodetest.Map(t, mapper, in)[0]; !strings.HasSuffix(string(out.Payload), `"prediction":`+c.want+`}`) {
				t.Errorf("%s gives %s %s", c.inputs, out.Payload, out.Reason())
			}
		}
	}
}

func TestBinaryOutputs(t *testing.T) {
	for _, c := range [][4]string{
		{"BF16", "2", "\xc0\x3f", `{"x":1.5}`}, {"FP16", "2", "\x00\x7e", `{"x":null}`}, {"INT16", "2", "\xfe\xff", `{"x":-2}`}, {"INT8", "0", "", `{"x":[]}`},
		{"FP32", "3", "abc", "cut short"}, {"FP32", "4", "abc", "cut short"}, {"FP32", "-4", "abcd", "cut short"}, {"BYTES", "5", "\xff\xff\xff\xffa", "cut short"},
		{"FP32", "null", "", "no data"}, {"FP8", "1", "a", "is none of"},
	} {
		head := fmt.Sprintf(`{"outputs":[{"name":"x","datatype":%q,"parameters":{"binary_data_size":%s}}]}`, c[0], c[1])
		url := new(testserver.Gate).Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Inference-Header-Content-Length", fmt.Sprint(len(head)))
			fmt.Fprint(w, head+c[2])
		}))
		out := nodetest.Map(t, new(modelServer).mapper(t, map[string]string{"MODEL_ENDPOINT": url}), `{"a":1}`)[0]
		if got := string(out.Payload) + out.Reason(); !strings.Contains(got, c[3]) {
			t.Errorf("%q: %s", c, got)
		}
	}
}

func TestHalfFloatsStayJSONWhereThatWorks(t *testing.T) {
	server := &modelServer{status: 200, body: `{"outputs":[{"name":"x","datatype":"FP16","data":[1.5]}]}`}
	server.failures.Store(1)
	mapper := server.mapper(t, map[string]string{"MODEL_DATATYPES": "{x: FP16}"})
	if out := nodetest.Map(t, mapper, `{"a":1.5}`)[0]; string(out.Payload) != `{"a":1.5,"prediction":{"x":1.5}}` || server.request.Load() != nil {
		t.Errorf("%s, after the request %v", out.Payload, server.request.Load())
	}
}
