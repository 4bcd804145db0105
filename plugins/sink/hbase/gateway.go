package hbase

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/kit/bulk"
)

// row and cell are the gateway's JSON, in which all bytes are base64.
type row struct {
	Key   []byte `json:"key"`
	Cells []cell `json:"Cell"`

	bulk.Item `json:"-"`
}

type cell struct {
	Column []byte `json:"column"`
	Value  []byte `json:"$"`
}

func (s *sink) put(ctx context.Context, rows []*row) error {
	body, _ := json.Marshal(map[string][]*row{"Row": lastOfEachKey(rows)}) // bytes always encode
	// The path must name a row, which the keys in the body replace.
	reply, err := s.client.Do(ctx, httpclient.JSON(http.MethodPut, s.Endpoint.URL(s.Table, "rows"), body))
	switch {
	case err != nil:
		return err
	case reply.Status == http.StatusOK && len(reply.Body) == 0: // a proxy's login page has a body
		return nil
	case isTooLarge(reply):
		return bulk.Refused(s.client.Refusal(reply))
	default:
		return s.client.Refusal(reply)
	}
}

// lastOfEachKey is needed because HBase gives one request's cells one time, and promises no order among them.
func lastOfEachKey(rows []*row) (kept []*row) {
	places := make(map[string]int, len(rows))
	for _, r := range rows {
		if at, isRepeat := places[string(r.Key)]; isRepeat {
			kept[at] = r
		} else {
			places[string(r.Key)], kept = len(kept), append(kept, r)
		}
	}
	return kept
}

// isTooLarge goes by the text, because the gateway answers 400 to any runtime exception of its own.
func isTooLarge(reply *httpclient.Reply) bool {
	says := func(text string) bool { return bytes.Contains(reply.Body, []byte(text)) }
	return httpclient.Classify(reply.Status) == httpclient.TooLarge ||
		says("KeyValue size too large") || // the gateway's limit
		says("Cell") && says("with size") && says("exceeds limit of") // a region server's
}

func (s *sink) Connect(ctx context.Context) error {
	reply, err := s.client.Do(ctx, httpclient.JSON(http.MethodGet, s.Endpoint.URL(s.Table, "schema"), nil))
	if err != nil {
		return err
	}
	type family struct{ Name string }
	var schema struct{ ColumnSchema []family }
	if reply.Status != http.StatusOK || json.Unmarshal(reply.Body, &schema) != nil {
		return fmt.Errorf("the table %s: %w", s.Table, s.client.Refusal(reply))
	}
	for _, column := range s.Columns {
		if name, _, _ := strings.Cut(column.Key, ":"); !slices.Contains(schema.ColumnSchema, family{name}) {
			return fmt.Errorf("the table %s has no column family %s", s.Table, name)
		}
	}
	return nil
}
