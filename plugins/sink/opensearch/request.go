package opensearch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/client/opensearch"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/bulk"
	"github.com/numastash/numastash/pkg/retry"
)

// The status keeps each item in the reply, so that they can be counted off.
const bulkPath = "/_bulk?filter_path=errors,items.*.status,items.*.error"

// A low NUMASTASH_MAX_RECORD_BYTES is about events, and must not keep a reply from being read.
const minReplyBytes = 64 << 20

var errNoBulkReply = retry.Misconfigured(errors.New("the reply is not that of the _bulk API; is HOSTS a cluster of OpenSearch or Elasticsearch?"))

// send makes one request, as [bulk.Sender] asks.
func (s *sink) send(ctx context.Context, operations []*operation) error {
	body := s.bodyOf(operations)
	reply, err := s.client.DoInto(ctx, http.MethodPost, bulkPath, body, &s.reply)
	if refusal, ok := errors.AsType[*opensearch.Error](err); ok && isFaultOfAnItem(refusal) {
		if refusal.Class == httpclient.TooLarge { // or every batch would be sent in vain first
			s.sender.MaxBytes = min(s.sender.MaxBytes, len(body)/2)
		}
		return bulk.Refused(err)
	} else if err != nil {
		return err
	}
	if isAllStored(reply, len(operations)) {
		return nil
	}
	parsed, _ := event.NewArena(event.DefaultLimits).ParseBytes(reply) // anything else has no items
	items := parsed.Field("items")
	if items.Len() != len(operations) {
		return errNoBulkReply
	}
	for i, o := range operations {
		o.Err = s.resultOf(o, items.At(i).Field(o.action))
	}
	return nil
}

// isAllStored knows the usual reply without parsing it. Each of its items is two objects, as in {"index":{"status":201}}.
func isAllStored(reply []byte, items int) bool {
	rest, hasNoErrors := bytes.CutPrefix(reply, []byte(`{"errors":false`))
	return hasNoErrors && bytes.Count(rest, []byte("}")) == 2*items+1
}

// bodyOf copies only if the operations do not lie side by side.
func (s *sink) bodyOf(operations []*operation) []byte {
	first, last, size := operations[0], operations[len(operations)-1], 0
	for _, o := range operations {
		size += o.Size
	}
	if span := s.lines[first.start : last.start+last.Size]; len(span) == size {
		return span
	}
	body := make([]byte, 0, size)
	for _, o := range operations {
		body = append(body, s.lines[o.start:o.start+o.Size]...)
	}
	return body
}

// isFaultOfAnItem is asked when a whole request is refused. The server checks each item's parameters and parses each
// update before it does any. A 400 of a proxy, or for an argument that the server does not allow, would come for any item.
func isFaultOfAnItem(refusal *opensearch.Error) bool {
	return refusal.Class == httpclient.TooLarge ||
		refusal.Status == http.StatusBadRequest && refusal.Type != "" && refusal.Type != "illegal_argument_exception"
}

// resultOf reads one item of the reply.
func (s *sink) resultOf(o *operation, item *event.Value) error {
	status, err := strconv.Atoi(item.Field("status").Text())
	isConflict := status == http.StatusConflict
	switch {
	case err != nil:
		return errNoBulkReply
	case status/100 == 2,
		status == http.StatusNotFound && o.action == "delete",
		isConflict && o.action == "create" && o.target.id == "", // this very event is there
		isConflict && s.isVersioned(o):                          // this version or a later one is there
		return nil
	}
	cause := item.Field("error")
	err = fmt.Errorf("the index %s answers %d: %.2000s", o.target.index, status, opensearch.Reason(cause))
	switch class := httpclient.Classify(status); {
	case isConflict && o.action == "update": // another writer came between
		return err
	case slices.Contains(s.DropErrorTypes, cause.Field("type").Text()):
		return nil
	case class == httpclient.Permanent, class == httpclient.TooLarge:
		return bulk.Refused(err)
	default: // also a 403, with which an index that is blocked answers
		return err
	}
}
