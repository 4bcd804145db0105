package otlp

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"sync"

	logspb "go.opentelemetry.io/proto/otlp/logs/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// shape has the fields that a message may have, by their numbers.
type shape [16]struct {
	isKnown bool
	wire    protowire.Type
	inner   *shape
}

// LogsData is an ExportLogsServiceRequest on the wire, and its package does not link a gateway for gRPC.
var requestShape = sync.OnceValue(func() *shape {
	return shapeOf(new(logspb.LogsData).ProtoReflect().Descriptor(), map[protoreflect.FullName]*shape{})
})

func shapeOf(message protoreflect.MessageDescriptor, known map[protoreflect.FullName]*shape) *shape {
	if s := known[message.FullName()]; s != nil {
		return s
	}
	s := &shape{}
	known[message.FullName()] = s
	for i := range message.Fields().Len() {
		described := message.Fields().Get(i)
		f := &s[described.Number()]
		f.isKnown = true
		switch described.Kind() {
		case protoreflect.MessageKind:
			f.wire, f.inner = protowire.BytesType, shapeOf(described.Message(), known)
		case protoreflect.StringKind, protoreflect.BytesKind:
			f.wire = protowire.BytesType
		case protoreflect.Fixed64Kind, protoreflect.DoubleKind:
			f.wire = protowire.Fixed64Type
		case protoreflect.Fixed32Kind:
			f.wire = protowire.Fixed32Type
		}
	}
	return s
}

// maxDepth lets values nest 64 deep, as each level of them takes three messages.
const maxDepth = 200

var (
	errMalformed = errors.New("it is not an export of logs in protobuf")
	errTooDeep   = errors.New("its values are nested more than 64 deep")
)

// Check returns an error unless all of a request can be read.
func Check(request []byte) error {
	return requestShape().check(request, maxDepth)
}

func (s *shape) check(message cursor, depth int) error {
	if depth == 0 {
		return errTooDeep
	}
	var f field
	for message.next(&f) {
		if int(f.number) >= len(s) || !s[f.number].isKnown {
			continue
		}
		if f.wire != s[f.number].wire {
			return errMalformed
		}
		if inner := s[f.number].inner; inner != nil {
			if err := inner.check(f.data, depth-1); err != nil {
				return err
			}
		}
	}
	if len(message) > 0 {
		return errMalformed
	}
	return nil
}

// An object takes up to 200 bytes while JSON is parsed, however short it is. So their number has a limit, and one request is parsed at a time.
const maxJSONObjects = 500_000

var parsingJSON sync.Mutex

// ErrTooManyObjects is the error of a request that would pass in smaller parts.
var ErrTooManyObjects = fmt.Errorf("it has more than %d JSON objects", maxJSONObjects)

// FromJSON gives a request in OTLP's JSON the binary encoding.
func FromJSON(request []byte) ([]byte, error) {
	if bytes.Count(request, []byte("{")) > maxJSONObjects {
		return nil, ErrTooManyObjects
	}
	parsingJSON.Lock()
	defer parsingJSON.Unlock()
	var logs logspb.LogsData
	if (protojson.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: maxDepth}).Unmarshal(request, &logs) != nil {
		return nil, errors.New("it is not an export of logs in OTLP's JSON") // the library's error would quote it
	}
	if len(logs.GetResourceLogs()) == 0 && bytes.Contains(request, []byte(":")) && !bytes.Contains(request, []byte(`"resourceLogs"`)) {
		return nil, errors.New("it has no field resourceLogs") // success would tell the sender of other JSON that it is stored
	}
	for _, resource := range logs.GetResourceLogs() {
		for _, scope := range resource.GetScopeLogs() {
			for _, record := range scope.GetLogRecords() {
				if !rereadAsHex(&record.TraceId, 16) || !rereadAsHex(&record.SpanId, 8) {
					return nil, errors.New("a traceId must be 32 hexadecimal digits, and a spanId 16")
				}
			}
		}
	}
	return proto.Marshal(&logs)
}

// rereadAsHex mends an id that protojson took for base64, which all other bytes are.
func rereadAsHex(id *[]byte, size int) bool {
	if len(*id) == 0 || len(*id) == size {
		return true
	}
	var err error
	*id, err = hex.DecodeString(base64.StdEncoding.EncodeToString(*id))
	return err == nil && len(*id) == size
}
