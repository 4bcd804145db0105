// Package http is the source that takes what is posted to it.
package http

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/kit/listen"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:     "http",
	Summary:  "Takes JSON or text over HTTP, and answers when the pipeline has it.",
	Logstash: fromLogstash,
	Codec:    "plain",
	Listens:  true,
}, build)

type settings struct {
	listen.Bind
	Port            int                        `default:"8080" desc:"The port."`
	JSONTypes       config.List[string]        `default:"[application/json, application/x-ndjson, application/jsonl]" desc:"The content types that are read as JSON. CODEC reads all others."`
	ResponseCode    string                     `default:"200" oneof:"200,201,202,204" desc:"The status of success."`
	ResponseHeaders config.Map[string, string] `desc:"Headers for each answer."`
	fieldSettings
	listen.HTTPSettings
}

type source struct {
	*listen.HTTP
	settings settings
	fields   *fields
	success  int
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	setup.Traits.KeepsOriginal = s.UsesECS(setup)
	server, err := listen.NewHTTP(s.Bind, []int{s.Port}, s.HTTPSettings, setup)
	built := &source{HTTP: server, settings: s, fields: newFields(s.fieldSettings, setup)}
	built.success, _ = strconv.Atoi(s.ResponseCode) // it is one of four
	for _, header := range s.ResponseHeaders {
		if !httpguts.ValidHeaderFieldName(header.Key) || !httpguts.ValidHeaderFieldValue(header.Value) {
			err = errors.Join(err, config.Wrongf("RESPONSE_HEADERS", "%q is no header's name, or its value holds a line break", header.Key))
		}
	}
	sample := &http.Request{Method: http.MethodPost, URL: &url.URL{Path: "/"}, Proto: "HTTP/1.1", Host: listen.SampleSender.IP}
	setup.Traits.Listener.EnrichSample = built.fields.of(sample, listen.SampleSender)
	return built, err
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	return s.Serve(ctx, out, s)
}

func (s *source) Queue(r *listen.Request) error {
	decoder, err := s.decoderFor(r)
	if err != nil {
		return err
	}
	body, err := r.ReadBody()
	if err != nil || len(body) == 0 && r.URL.RawQuery == "" { // as a health check asks
		return err
	}
	r.Out.Enrich = s.fields.of(r.Request, r.Sender)
	queue := func(record codec.Record) error { return r.Out.QueueRecord(r.Sender.IP, record) }
	if len(body) == 0 {
		return queue(codec.Record{})
	}
	err = decoder.DecodeMessage(body, queue)
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return r.Out.Fail(node.Input{Name: r.Sender.IP}, err)
}

func (s *source) decoderFor(r *listen.Request) (codec.Decoder, error) {
	decoder, mediaType := r.Out.Decoder(), listen.MediaType(r.Request)
	if slices.ContainsFunc(s.settings.JSONTypes, func(named string) bool { return strings.EqualFold(named, mediaType) }) {
		decoder.Format = codec.JSONValues()
	}
	_, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if name := parameters["charset"]; name != "" && decoder.Charset.UnmarshalText([]byte(name)) != nil {
		return decoder, listen.Refuse(http.StatusUnsupportedMediaType, "the character set %.20q is not known", name)
	}
	return decoder, nil
}

func (s *source) Answer(w http.ResponseWriter, _ *http.Request, refusal *listen.Refusal) {
	w.Header().Set("Content-Type", "text/plain")
	for _, header := range s.settings.ResponseHeaders {
		w.Header().Set(header.Key, header.Value)
	}
	if refusal != nil {
		http.Error(w, refusal.Reason, refusal.Status)
		return
	}
	w.WriteHeader(s.success)
	_, _ = io.WriteString(w, "ok") // a sender that misses it sends again
}
