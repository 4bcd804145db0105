package model

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/x448/float16"
)

// modelServer records requests and makes outages, in front of the KServe at TEST_MODEL_URL or else of [standIn].
// While failures is above 0, it answers all with status and body.
type modelServer struct {
	status   int
	body     string
	failures atomic.Int32
	request  atomic.Value
	// closed has the connections on which the model threw. KServe closes those, and does not say so.
	closed sync.Map
}

func (s *modelServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if _, isClosed := s.closed.LoadAndDelete(r.RemoteAddr); isClosed {
		panic(http.ErrAbortHandler)
	}
	if s.failures.Add(-1) >= 0 {
		http.Error(w, s.body, s.status)
		return
	}
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	s.request.Store(r.URL.Path + " " + string(body))
	answer := httptest.NewRecorder()
	if target, _ := url.Parse(os.Getenv("TEST_MODEL_URL")); target.Host != "" {
		proxy := httputil.NewSingleHostReverseProxy(target)
		proxy.Transport = &http.Transport{DisableKeepAlives: true}
		proxy.ServeHTTP(answer, r)
	} else {
		standIn(answer, r, body)
	}
	if answer.Code == http.StatusInternalServerError {
		s.closed.Store(r.RemoteAddr, true)
	}
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}

type parameters struct {
	Size      int  `json:"binary_data_size,omitempty"`
	Binary    bool `json:"binary_data,omitempty"`
	AllBinary bool `json:"binary_data_output,omitempty"`
}

type wireTensor struct {
	Name       string            `json:"name"`
	Datatype   string            `json:"datatype"`
	Parameters parameters        `json:"parameters"`
	Data       []json.RawMessage `json:"data,omitempty"`
}

// standIn answers as KServe does with the models of .ci/servers/model.py.
func standIn(w http.ResponseWriter, r *http.Request, body []byte) {
	switch path := r.URL.Path; {
	case strings.Contains(path, "/versions/"):
		http.Error(w, `{"error":"Model versioning not supported yet."}`, http.StatusNotImplemented)
	case strings.HasPrefix(path, "/v2/models/loading/"):
		http.Error(w, `{"error":"Model with name loading is not ready."}`, http.StatusServiceUnavailable)
	case r.Method == http.MethodGet && path == "/v2/models/m/ready":
		fmt.Fprint(w, `{"name":"m","ready":true}`)
	case r.Method == http.MethodPost && path == "/v2/models/m/infer":
		length, err := strconv.Atoi(r.Header.Get("Inference-Header-Content-Length"))
		if err != nil {
			length = len(body)
		}
		echo(w, body[:length], bytes.NewBuffer(body[length:]))
	default:
		http.NotFound(w, r)
	}
}

func echo(w http.ResponseWriter, head []byte, halves *bytes.Buffer) {
	const noJSON = `{"error":"Sending FP16 data via JSON is not supported."}`
	var request struct {
		Inputs, Outputs []wireTensor
		Parameters      parameters
	}
	if err := json.Unmarshal(head, &request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	isBinary := map[string]bool{}
	for _, output := range request.Outputs {
		isBinary[output.Name] = output.Parameters.Binary
	}
	var outputs []wireTensor
	var tail []byte
	for _, tensor := range request.Inputs {
		if tensor.Datatype == "FP16" && tensor.Data != nil {
			http.Error(w, noJSON, http.StatusBadRequest)
			return
		}
		for range tensor.Parameters.Size / 2 {
			tensor.Data = append(tensor.Data, fmt.Append(nil, float16.Frombits(binary.LittleEndian.Uint16(halves.Next(2))).Float32()))
		}
		if strings.TrimSuffix(string(tensor.Data[0]), ".0") == "13" {
			http.Error(w, `{"error":"ValueError : unlucky"}`, http.StatusInternalServerError)
			return
		}
		if tensor.Name == "narrow" {
			tensor.Datatype = "FP16"
		}
		switch wantsBinary, isWanted := isBinary[tensor.Name]; {
		case request.Outputs != nil && !isWanted:
			continue
		case wantsBinary || request.Outputs == nil && request.Parameters.AllBinary:
			raw := tensor.binary()
			tensor.Data, tensor.Parameters.Size, tail = nil, len(raw), append(tail, raw...)
		case tensor.Datatype == "FP16":
			http.Error(w, noJSON, http.StatusBadRequest)
			return
		}
		outputs = append(outputs, tensor)
	}
	reply, _ := json.Marshal(map[string]any{"model_name": "m", "outputs": outputs})
	if tail != nil {
		w.Header().Set("Inference-Header-Content-Length", strconv.Itoa(len(reply)))
	}
	_, _ = w.Write(append(reply, tail...))
}

func (t *wireTensor) binary() (raw []byte) {
	for _, element := range t.Data {
		value := map[string]any{
			"BYTES": new(string), "BOOL": new(bool), "INT8": new(int8), "INT64": new(int64), "UINT64": new(uint64),
			"FP16": new(float32), "FP32": new(float32), "FP64": new(float64),
		}[t.Datatype]
		_ = json.Unmarshal(element, value)
		switch t.Datatype {
		case "BYTES":
			text := *value.(*string)
			raw, value = binary.LittleEndian.AppendUint32(raw, uint32(len(text))), []byte(text)
		case "FP16":
			value = float16.Fromfloat32(*value.(*float32)).Bits()
		}
		raw, _ = binary.Append(raw, binary.LittleEndian, value)
	}
	return raw
}
