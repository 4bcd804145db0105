package otlp

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"net/http"
	"net/url"
	"strconv"

	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/numastash/numastash/pkg/kit/listen"
)

// A call of gRPC is a request of HTTP/2. It is served as one here, because gRPC's own server would read bodies past the shared budget.
const (
	grpcType = "application/grpc"
	// Before a message stand a byte that says whether it is compressed, and its length.
	prefixBytes = 5
)

func isGRPC(r *http.Request) bool {
	mediaType := listen.MediaType(r)
	return mediaType == grpcType || mediaType == grpcType+"+proto"
}

func readGRPC(r *listen.Request) ([]byte, error) {
	var prefix [prefixBytes]byte
	if err := r.ReadPrefix(prefix[:]); err != nil {
		return nil, err
	}
	r.ContentLength = int64(binary.BigEndian.Uint32(prefix[1:]))
	message, err := r.ReadBody()
	switch {
	case err != nil:
		return nil, err
	case int64(len(message)) != r.ContentLength:
		return nil, listen.Refuse(http.StatusBadRequest, "the message is cut short")
	case prefix[0] == 0:
		return message, nil
	default:
		return r.Unpack(message, r.Header.Get("Grpc-Encoding"))
	}
}

func answerGRPC(w http.ResponseWriter, refusal *listen.Refusal) {
	header := w.Header()
	header.Set("Content-Type", grpcType)
	header.Set("Grpc-Accept-Encoding", "gzip,deflate")
	if refusal == nil {
		header.Set("Trailer", "Grpc-Status")
		header["Content-Length"] = nil            // some clients stop reading at that length, before the trailer
		_, _ = w.Write(make([]byte, prefixBytes)) // a sender that misses it sends again
		header.Set("Grpc-Status", "0")
		return
	}
	answer := statusOf(refusal)
	details, _ := proto.Marshal(answer) // it is UTF-8
	header.Set("Grpc-Status", strconv.Itoa(int(answer.GetCode())))
	header.Set("Grpc-Message", url.PathEscape(refusal.Reason))
	header.Set("Grpc-Status-Details-Bin", base64.RawStdEncoding.EncodeToString(details))
}

var codes = map[int]code.Code{
	http.StatusBadRequest:            code.Code_INVALID_ARGUMENT,
	http.StatusUnauthorized:          code.Code_UNAUTHENTICATED,
	http.StatusRequestEntityTooLarge: code.Code_RESOURCE_EXHAUSTED,
	http.StatusTooManyRequests:       code.Code_UNAVAILABLE,
	http.StatusServiceUnavailable:    code.Code_UNAVAILABLE,
}

func statusOf(refusal *listen.Refusal) *status.Status {
	answer := &status.Status{Code: int32(cmp.Or(codes[refusal.Status], code.Code_UNIMPLEMENTED)), Message: refusal.Reason}
	if refusal.IsTemporary() {
		wait, _ := anypb.New(&errdetails.RetryInfo{RetryDelay: durationpb.New(listen.RetryAfter)}) // it has no text
		answer.Details = []*anypb.Any{wait}
	}
	return answer
}
