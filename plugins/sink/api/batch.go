package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
)

type batchSettings struct {
	Batch          string `oneof:"json_array,ndjson" desc:"How several events are put into one request. Without it, each has its own."`
	BatchMaxEvents int    `default:"500" min:"1" desc:"The most events of a batch."`
	BatchMaxBytes  int    `default:"1000000" min:"2" desc:"The most bytes of a batch, before compression. A larger event goes alone."`
}

func (s *sink) chooseBatch() error {
	switch {
	case s.Batch == "" && (s.setup.Given("BATCH_MAX_EVENTS") || s.setup.Given("BATCH_MAX_BYTES")):
		return config.Wrongf("BATCH", "must be set for its limits to apply")
	case s.Batch == "":
		return nil
	case !strings.Contains(strings.ToLower(s.request.Defaults.Get("Content-Type")), "json"):
		return config.Wrongf("BATCH", "needs a body of JSON: the event with CODEC=json, or a BODY")
	case s.Batch == "ndjson":
		s.request.Defaults.Set("Content-Type", "application/x-ndjson")
	}
	s.sender.MaxItems, s.sender.MaxBytes = s.BatchMaxEvents, s.BatchMaxBytes-len("[")
	s.sender.Together = func(a, b *call) bool { return a.URL == b.URL && maps.EqualFunc(a.Header, b.Header, slices.Equal) }
	return nil
}

// oneLine keeps a BODY from breaking the batch around it.
func oneLine(body []byte) ([]byte, error) {
	var line bytes.Buffer
	if json.Compact(&line, body) != nil {
		return nil, errors.New("BODY is not one JSON value")
	}
	return line.Bytes(), nil
}

// join makes one request of calls that differ only in their bodies.
func (s *sink) join(calls []*call) httpclient.Request {
	request := calls[0].Request
	if s.Batch == "" {
		return request
	}
	size := len("[")
	for _, c := range calls {
		size += c.Size
	}
	body, separator, end := make([]byte, 0, size), byte('\n'), byte('\n')
	if s.Batch == "json_array" {
		body, separator, end = append(body, '['), ',', ']'
	}
	for _, c := range calls {
		body = append(append(body, c.Body...), separator)
	}
	body[len(body)-1] = end
	request.Body = body
	return request
}
