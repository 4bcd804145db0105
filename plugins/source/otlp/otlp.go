// Package otlp is the source of OpenTelemetry's logs.
package otlp

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/otlp"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:    "otlp",
	Summary: "Takes OpenTelemetry's logs over gRPC and HTTP, and answers when the pipeline has them.",
	Codec:   "json",
	Listens: true,
}, build)

type settings struct {
	listen.Bind
	Port     int `default:"4317" desc:"The port at which exporters expect gRPC. Both ports serve both protocols."`
	HTTPPort int `default:"4318" desc:"The port for exporters that use HTTP. Give it the value of PORT to open only one."`
	listen.HTTPSettings
}

type source struct {
	*listen.HTTP
}

const jsonType = "application/json"

func build(s settings, setup *node.Setup) (node.Source, error) {
	if s.HTTPPort < 0 || s.HTTPPort > 65535 {
		return nil, config.Wrongf("HTTP_PORT", "must be from 0 to 65535")
	}
	server, err := listen.NewHTTP(s.Bind, slices.Compact([]int{s.Port, s.HTTPPort}), s.HTTPSettings, setup)
	for _, option := range []string{"CODEC", "CHARSET"} {
		if setup.Given(option) {
			err = errors.Join(err, config.Wrongf(option, "is not used, since the protocol says how logs are written"))
		}
	}
	return source{server}, err
}

func (s source) Read(ctx context.Context, out *node.Output) error {
	return s.Serve(ctx, out, s)
}

func (source) Queue(r *listen.Request) error {
	read, path := readHTTP, otlp.HTTPPath
	if isGRPC(r.Request) {
		read, path = readGRPC, otlp.GRPCMethod
	}
	if r.URL.Path != path {
		return listen.Refuse(http.StatusNotFound, "only logs are taken, at %s", path)
	}
	if r.Method != http.MethodPost {
		return listen.Refuse(http.StatusMethodNotAllowed, "logs are sent with POST")
	}
	request, err := read(r)
	if err != nil {
		return err
	}
	if err := otlp.Check(request); err != nil {
		return unreadable(err)
	}
	return otlp.Decode(request, func(record codec.Record) error { return r.Out.QueueRecord(r.Sender.IP, record) })
}

func readHTTP(r *listen.Request) ([]byte, error) {
	mediaType := listen.MediaType(r.Request)
	if mediaType != otlp.Protobuf && mediaType != jsonType {
		return nil, listen.Refuse(http.StatusUnsupportedMediaType, "the Content-Type must be %s or %s", otlp.Protobuf, jsonType)
	}
	body, err := r.ReadBody()
	if err != nil || mediaType == otlp.Protobuf {
		return body, err
	}
	if body, err = otlp.FromJSON(body); err != nil {
		return nil, unreadable(err)
	}
	return body, nil
}

func unreadable(err error) error {
	code := http.StatusBadRequest
	if errors.Is(err, otlp.ErrTooManyObjects) {
		code = http.StatusRequestEntityTooLarge
	}
	return listen.Refuse(code, "the request cannot be read: %v", err)
}

func (source) Answer(w http.ResponseWriter, r *http.Request, refusal *listen.Refusal) {
	if isGRPC(r) {
		answerGRPC(w, refusal)
		return
	}
	mediaType, marshal := otlp.Protobuf, proto.Marshal
	if listen.MediaType(r) == jsonType {
		mediaType, marshal = jsonType, protojson.Marshal
	}
	w.Header().Set("Content-Type", mediaType)
	answer := &status.Status{} // while it is empty, it reads as the response of success
	if refusal != nil {
		answer = statusOf(refusal)
		w.WriteHeader(refusal.Status)
	}
	body, _ := marshal(answer) // it is UTF-8
	_, _ = w.Write(body)       // a sender that misses it sends again
}
