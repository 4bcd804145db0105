package otlp

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/kit/bulk"
	"github.com/numastash/numastash/plugins/internal/otlp"
)

type httpExporter struct {
	client *httpclient.Client
	url    string
}

func (h *httpExporter) export(ctx context.Context, request []byte) ([]byte, error) {
	reply, err := h.client.Do(ctx, httpclient.Request{Method: http.MethodPost, URL: h.url, Header: http.Header{"Content-Type": {otlp.Protobuf}}, Body: request})
	if err != nil {
		return nil, err
	}
	if reply.Status/100 == 2 && strings.HasPrefix(reply.Header.Get("Content-Type"), "text/html") && len(reply.Body) > 0 {
		return nil, fmt.Errorf("%s answers with a web page, and so is no receiver of logs", reply.URL.Host)
	}
	if reply.Status/100 == 2 {
		return reply.Body, nil
	}
	if explained := new(status.Status); proto.Unmarshal(reply.Body, explained) == nil && explained.GetMessage() != "" {
		reply.Body = []byte(explained.GetMessage())
	}
	switch refusal := h.client.Refusal(reply); reply.Status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return nil, bulk.Refused(refusal)
	case http.StatusInternalServerError:
		return nil, final{refusal}
	default: // it is to be tried again, or speaks of the settings and not of the events
		return nil, refusal
	}
}

func (h *httpExporter) Close() error {
	h.client.Close()
	return nil
}
