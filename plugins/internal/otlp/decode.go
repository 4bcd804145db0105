package otlp

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// Decode yields an event for each log record of a request that has passed [Check].
func Decode(request []byte, yield func(codec.Record) error) error {
	var w jsonWriter
	for resources, resource := cursor(request), (field{}); resources.next(&resource); {
		if resource.number != 1 {
			continue
		}
		ofResource := sharedFields("resource", resourceLayout, resource.data)
		for scopes, scope := cursor(resource.data), (field{}); scopes.next(&scope); {
			if scope.number != logsNumber {
				continue
			}
			if err := w.records(scope.data, ofResource, yield); err != nil {
				return err
			}
		}
	}
	return nil
}

// jsonWriter writes a comma after each value. What closes an array or an object takes the last one back.
type jsonWriter struct {
	out          []byte
	isNotAllUTF8 bool
}

var errNotUTF8 = errors.New("some bytes of a log record are not UTF-8")

func (w *jsonWriter) records(scope cursor, ofResource jsonWriter, yield func(codec.Record) error) error {
	ofScope := sharedFields("scope", scopeLayout, scope)
	for f := (field{}); scope.next(&f); {
		if f.number != logsNumber {
			continue
		}
		w.out, w.isNotAllUTF8 = append(w.out[:0], '{'), ofResource.isNotAllUTF8 || ofScope.isNotAllUTF8
		if written := w.fields(recordLayout, f.data); written&(1<<timeNumber) == 0 && written&(1<<observedNumber) != 0 {
			w.key("@timestamp")
			w.field(moment, find(f.data, observedNumber))
		}
		w.out = append(append(w.out, ofResource.out...), ofScope.out...)
		w.close('}')
		record := codec.Record{Data: bytes.Clone(w.out[:len(w.out)-1]), Form: codec.JSON}
		if w.isNotAllUTF8 {
			record.Failure, record.Err = event.CharsetFailure, errNotUTF8
		}
		if err := yield(record); err != nil {
			return err
		}
	}
	return nil
}

// sharedFields writes a resource or a scope as a field of an event, or nothing if it is empty.
func sharedFields(name string, l layout, logs cursor) (w jsonWriter) {
	w.key(name)
	w.out = append(w.out, '{')
	written := w.fields(l, find(logs, sharedNumber).data)
	if schema := find(logs, schemaNumber).data; len(schema) > 0 {
		w.key("schema_url")
		w.text(schema)
	} else if written == 0 {
		return jsonWriter{}
	}
	w.close('}')
	return w
}

// fields returns a bit for each number that it has written.
func (w *jsonWriter) fields(l layout, message cursor) (written uint) {
	for f := (field{}); message.next(&f); f = (field{}) {
		if int(f.number) >= len(l) || l[f.number].kind == unknown || f.bits == 0 && f.wire != protowire.BytesType {
			continue
		}
		switch known, bit := l[f.number], uint(1)<<f.number; {
		case known.kind == attributes || known.kind == texts || known.kind == entities:
			if written&bit == 0 {
				w.key(known.name)
				w.repeated(known.kind, f, message)
			}
		case len(f.data) == 0 && f.wire == protowire.BytesType: // as good as absent
			continue
		case known.kind == body && find(f.data, stringValue).number == 0:
			w.key("body") // so that message has one type
			w.value(f.data)
		default:
			w.key(known.name)
			w.field(known.kind, f)
		}
		written |= 1 << f.number
	}
	return written
}

// repeated writes a field with all others of its number.
func (w *jsonWriter) repeated(k kind, f field, rest cursor) {
	brackets := "[]"
	if k == attributes {
		brackets = "{}"
	}
	w.out = append(w.out, brackets[0])
	for number, isThere := f.number, true; isThere; isThere = rest.next(&f) {
		if f.number == number {
			w.field(k, f)
		}
	}
	w.close(brackets[1])
}

func (w *jsonWriter) field(k kind, f field) {
	switch k {
	case text, texts:
		w.text(f.data)
	case count, flags:
		w.out = append(strconv.AppendUint(w.out, uint64(uint32(f.bits)), 10), ',')
	case moment:
		w.out = append(timefmt.AppendISO(append(w.out, '"'), time.Unix(int64(f.bits/1e9), int64(f.bits%1e9))), '"', ',')
	case traceID, spanID:
		w.out = append(hex.AppendEncode(append(w.out, '"'), f.data), '"', ',')
	case body:
		w.value(f.data)
	case attributes:
		w.attribute(f.data)
	case entities:
		w.out = append(w.out, '{')
		w.fields(entityLayout, f.data)
		w.close('}')
	}
}

func (w *jsonWriter) attribute(pair cursor) {
	var key, value []byte
	for f := (field{}); pair.next(&f); {
		switch f.number {
		case 1:
			key = f.data
		case 2:
			value = f.data
		}
	}
	w.text(key)
	w.out[len(w.out)-1] = ':'
	w.value(value)
}

// value writes an AnyValue.
func (w *jsonWriter) value(message cursor) {
	var chosen field
	for f := (field{}); message.next(&f); {
		if f.number <= bytesValue {
			chosen = f
		}
	}
	switch chosen.number {
	case stringValue:
		w.text(chosen.data)
	case boolValue:
		w.out = append(strconv.AppendBool(w.out, chosen.bits != 0), ',')
	case intValue:
		w.out = append(strconv.AppendInt(w.out, int64(chosen.bits), 10), ',')
	case doubleValue:
		w.double(math.Float64frombits(chosen.bits))
	case arrayValue:
		w.list('[', body, chosen.data, ']')
	case kvlistValue:
		w.list('{', attributes, chosen.data, '}')
	case bytesValue:
		w.marked(bytesKey, base64.StdEncoding.EncodeToString(chosen.data))
	default:
		w.out = append(w.out, "null,"...)
	}
}

func (w *jsonWriter) list(opening byte, k kind, message cursor, closing byte) {
	w.out = append(w.out, opening)
	for f := (field{}); message.next(&f); {
		if f.number == 1 {
			w.field(k, f)
		}
	}
	w.close(closing)
}

// double writes 3.0 and not 3, which would come back as an integer.
func (w *jsonWriter) double(n float64) {
	switch {
	case math.IsNaN(n) || math.IsInf(n, 0):
		w.marked(doubleKey, strconv.FormatFloat(n, 'g', -1, 64))
	case n == math.Trunc(n) && math.Abs(n) < 1e21:
		w.out = append(strconv.AppendFloat(w.out, n, 'f', 1, 64), ',')
	default:
		w.out = append(strconv.AppendFloat(w.out, n, 'g', -1, 64), ',')
	}
}

func (w *jsonWriter) marked(key, text string) {
	w.out = append(w.out, '{')
	w.key(key)
	w.text([]byte(text))
	w.close('}')
}

func (w *jsonWriter) key(name string) {
	w.out = append(append(append(w.out, '"'), name...), '"', ':')
}

func (w *jsonWriter) text(data []byte) {
	plainEnd := len(w.out) + len(data) + len(`"",`)
	w.out = append(event.AppendQuoted(w.out, event.View(data)), ',')
	if len(w.out) != plainEnd && !utf8.Valid(data) {
		w.isNotAllUTF8 = true
	}
}

func (w *jsonWriter) close(bracket byte) {
	w.out = append(bytes.TrimSuffix(w.out, []byte(",")), bracket, ',')
}
