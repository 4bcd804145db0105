// Package otlp turns OpenTelemetry's log records into events, and back.
//
// It reads and writes protobuf's wire format itself. The generated types take about twice the CPU, can need a hundred times a
// request's size in memory, and refuse a whole request for one byte that is not UTF-8. They serve for JSON, and to check a request's shape.
package otlp

import "google.golang.org/protobuf/encoding/protowire"

// Where a server takes logs.
const (
	HTTPPath   = "/v1/logs"
	GRPCMethod = "/opentelemetry.proto.collector.logs.v1.LogsService/Export"
	// Protobuf is the content type of the binary encoding over HTTP.
	Protobuf = "application/x-protobuf"
)

// kind says how a field of a message is written in an event.
type kind uint8

const (
	unknown kind = iota
	text
	texts
	count
	flags
	moment
	traceID
	spanID
	body
	attributes
	entities
)

// layout has a message's fields as an event names them, by their numbers.
type layout []struct {
	name string
	kind kind
}

var (
	recordLayout = layout{
		timeNumber: {"@timestamp", moment}, 2: {"severity_number", count}, 3: {"severity_text", text}, bodyNumber: {"message", body},
		attributesNumber: {"attributes", attributes}, 7: {"dropped_attributes_count", count}, 8: {"trace_flags", flags},
		9: {"trace_id", traceID}, 10: {"span_id", spanID}, observedNumber: {"observed_timestamp", moment}, 12: {"event_name", text},
	}
	resourceLayout = layout{1: {"attributes", attributes}, 2: {"dropped_attributes_count", count}, 3: {"entity_refs", entities}}
	scopeLayout    = layout{1: {"name", text}, 2: {"version", text}, 3: {"attributes", attributes}, 4: {"dropped_attributes_count", count}}
	entityLayout   = layout{1: {"schema_url", text}, 2: {"type", text}, 3: {"id_keys", texts}, 4: {"description_keys", texts}}
)

// Fields of a LogRecord.
const (
	timeNumber           = 1
	severityNumberNumber = 2
	severityTextNumber   = 3
	bodyNumber           = 5
	attributesNumber     = 6
	observedNumber       = 11
)

// ResourceLogs and ScopeLogs have the same three fields: what their logs share, those logs, and a schema's URL.
const (
	sharedNumber = 1
	logsNumber   = 2
	schemaNumber = 3
)

// The alternatives of an AnyValue.
const (
	stringValue = iota + 1
	boolValue
	intValue
	doubleValue
	arrayValue
	kvlistValue
	bytesValue
)

// What JSON lacks is an object with one of these keys, and a string.
const (
	bytesKey  = "$bytes"
	doubleKey = "$double"
)

// field is one of a message on the wire.
type field struct {
	number protowire.Number
	wire   protowire.Type
	bits   uint64 // of a number
	data   []byte // of anything else
}

// cursor is the rest of a message. It ends early at a fault.
type cursor []byte

func (c *cursor) next(f *field) bool {
	number, wire, head := protowire.ConsumeTag(*c)
	if head < 0 {
		return false
	}
	rest, size := (*c)[head:], 0
	f.number, f.wire = number, wire
	switch wire {
	case protowire.BytesType:
		f.data, size = protowire.ConsumeBytes(rest)
	case protowire.VarintType:
		f.bits, size = protowire.ConsumeVarint(rest)
	case protowire.Fixed64Type:
		f.bits, size = protowire.ConsumeFixed64(rest)
	case protowire.Fixed32Type:
		var bits uint32
		bits, size = protowire.ConsumeFixed32(rest)
		f.bits = uint64(bits)
	default: // a group, which proto3 does not have
		return false
	}
	if size < 0 {
		return false
	}
	*c = rest[size:]
	return true
}

// find returns the last field of a number, which is the one that counts, or the zero field.
func find(message cursor, number protowire.Number) (found field) {
	for f := (field{}); message.next(&f); {
		if f.number == number {
			found = f
		}
	}
	return found
}
