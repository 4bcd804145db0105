package otlp

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// Log is an event in the binary encoding. Its resource and scope are fields of a ResourceLogs and a ScopeLogs.
type Log struct {
	resource, scope, record []byte
}

// Size is the most bytes that it adds to a request.
func (l *Log) Size() int {
	const framing = 18
	return len(l.resource) + len(l.scope) + len(l.record) + framing
}

// Encode takes an event apart. A field that has no place in a log record, or does not fit its place, becomes an attribute.
func Encode(e *event.Event) Log {
	var resourceEnd, scopeEnd int
	all := e.BuildBytes(func(dst []byte) []byte {
		w := wireWriter{dst}
		w.shared(e.Root(), "resource", resourceLayout)
		resourceEnd = len(w.out)
		w.shared(e.Root(), "scope", scopeLayout)
		scopeEnd = len(w.out)
		w.record(e)
		return w.out
	})
	return Log{all[:resourceEnd], all[resourceEnd:scopeEnd], all[scopeEnd:]}
}

// AppendRequest appends an export of logs. Neighbours share their resource and their scope, where those are the same.
func AppendRequest(dst []byte, logs []*Log) []byte {
	w := wireWriter{dst}
	for len(logs) > 0 {
		first, resource := logs[0], w.open(1)
		w.out = append(w.out, first.resource...)
		for len(logs) > 0 && bytes.Equal(logs[0].resource, first.resource) {
			ofScope, scope := logs[0].scope, w.open(logsNumber)
			w.out = append(w.out, ofScope...)
			for ; len(logs) > 0 && bytes.Equal(logs[0].resource, first.resource) && bytes.Equal(logs[0].scope, ofScope); logs = logs[1:] {
				w.bytes(logsNumber, logs[0].record)
			}
			w.close(scope)
		}
		w.close(resource)
	}
	return w.out
}

// PartialSuccess reads an ExportLogsServiceResponse.
func PartialSuccess(response []byte) (rejected int64, message string) {
	partial := find(response, 1).data
	return int64(find(partial, 1).bits), string(find(partial, 2).data)
}

type wireWriter struct {
	out []byte
}

// shared writes a resource or a scope, and takes it out of the event, if all of it fits.
func (w *wireWriter) shared(root *event.Value, name string, l layout) {
	object, start := root.Field(name), len(w.out)
	schema := object.Field("schema_url")
	isWhole := object.Kind() == event.Object && (schema == nil || w.field(schemaNumber, text, schema))
	inner := w.open(sharedNumber)
	for key, v := range object.Fields() {
		isWhole = isWhole && (key == "schema_url" || w.named(l, key, v) != 0)
	}
	w.close(inner)
	if isWhole {
		root.Delete(name)
	} else {
		w.out = w.out[:start]
	}
}

func (w *wireWriter) record(e *event.Event) {
	root := e.Root()
	own, written := root.Field("attributes"), uint(0)
	for key, v := range root.Fields() {
		if key == "body" && root.Field("message") == nil {
			key = "message"
		}
		if number := w.named(recordLayout, key, v); number != 0 {
			written |= 1 << number
			continue
		}
		for isRenamed := false; own.Field(key) != nil || isRenamed && root.Field(key) != nil; isRenamed = true {
			key = "_" + key // a record may not have a key twice
		}
		w.attribute(attributesNumber, key, v)
	}
	for _, number := range [...]protowire.Number{timeNumber, observedNumber} {
		if written&(1<<number) == 0 {
			w.moment(number, e.EventTime())
		}
	}
	if written&(1<<severityNumberNumber|1<<severityTextNumber) == 0 {
		w.severity(root)
	}
}

// severities are those of the data model's appendix, for the names that loggers and syslog use.
var severities = map[string]uint64{
	"trace": 1, "debug": 5, "info": 9, "information": 9, "informational": 9, "notice": 10, "warn": 13, "warning": 13,
	"err": 17, "error": 17, "crit": 18, "critical": 18, "alert": 19, "emerg": 21, "emergency": 21, "fatal": 21, "panic": 21,
}

func (w *wireWriter) severity(root *event.Value) {
	log := root.Field("log")
	for _, level := range [...]*event.Value{
		root.Field("level"), log.Field("level"), root.Field("severity"), root.Field("severity_label"), log.Field("syslog").Field("severity").Field("name"),
	} {
		if w.field(severityTextNumber, text, level) {
			w.varint(severityNumberNumber, severities[strings.ToLower(level.Text())])
			return
		}
	}
}

// named writes a value to the field of its name, and returns that field's number. If there is none or it does not fit, that is 0.
func (w *wireWriter) named(l layout, name string, v *event.Value) protowire.Number {
	start := len(w.out)
	for number := range l {
		if l[number].name == name && w.field(protowire.Number(number), l[number].kind, v) {
			return protowire.Number(number)
		}
	}
	w.out = w.out[:start]
	return 0
}

// field reports whether the value fits.
func (w *wireWriter) field(number protowire.Number, k kind, v *event.Value) bool {
	switch is := v.Kind(); {
	case k == text && is == event.String:
		w.text(number, v.Text())
	case k == body:
		w.value(number, v)
	case k == attributes && is == event.Object:
		for key, value := range v.Fields() {
			w.attribute(number, key, value)
		}
	case (k == texts || k == entities) && is == event.Array:
		return w.repeated(number, k, v)
	case k == moment && is == event.String:
		at, err := timefmt.ParseISO(v.Text(), time.UTC)
		return err == nil && w.moment(number, at)
	case (k == traceID || k == spanID) && is == event.String:
		id, err := hex.DecodeString(v.Text())
		w.bytes(number, id)
		return err == nil && (k == traceID && len(id) == 16 || k == spanID && len(id) == 8)
	case (k == count || k == flags) && is == event.Number:
		n, err := strconv.ParseUint(v.Text(), 10, 32)
		if k == count {
			w.varint(number, n)
		} else {
			w.out = protowire.AppendFixed32(protowire.AppendTag(w.out, number, protowire.Fixed32Type), uint32(n))
		}
		return err == nil
	default:
		return false
	}
	return true
}

func (w *wireWriter) repeated(number protowire.Number, k kind, list *event.Value) bool {
	fits := true
	for _, element := range list.Elements() {
		if k == texts {
			fits = fits && w.field(number, text, element)
			continue
		}
		entity := w.open(number)
		fits = fits && element.Kind() == event.Object
		for key, v := range element.Fields() {
			fits = fits && w.named(entityLayout, key, v) != 0
		}
		w.close(entity)
	}
	return fits
}

func (w *wireWriter) moment(number protowire.Number, at time.Time) bool {
	if at.Unix() < 0 || at.Unix() >= math.MaxUint64/1_000_000_000 {
		return false
	}
	w.fixed64(number, uint64(at.Unix())*1e9+uint64(at.Nanosecond()))
	return true
}

func (w *wireWriter) attribute(number protowire.Number, key string, v *event.Value) {
	pair := w.open(number)
	w.text(1, key)
	w.value(2, v)
	w.close(pair)
}

// value writes an AnyValue.
func (w *wireWriter) value(number protowire.Number, v *event.Value) {
	start := w.open(number)
	switch v.Kind() {
	case event.String:
		w.text(stringValue, v.Text())
	case event.Bool:
		w.varint(boolValue, protowire.EncodeBool(v.IsTrue()))
	case event.Number:
		w.number(v.Text())
	case event.Array:
		list := w.open(arrayValue)
		for _, element := range v.Elements() {
			w.value(1, element)
		}
		w.close(list)
	case event.Object:
		if v.Len() != 1 || !w.marked(v) {
			list := w.open(kvlistValue)
			w.field(1, attributes, v)
			w.close(list)
		}
	}
	w.close(start)
}

// number keeps as text the digits that 64 bits cannot hold.
func (w *wireWriter) number(digits string) {
	if strings.ContainsAny(digits, ".eE") {
		if n, err := strconv.ParseFloat(digits, 64); err == nil {
			w.fixed64(doubleValue, math.Float64bits(n))
			return
		}
	} else if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
		w.varint(intValue, uint64(n))
		return
	}
	w.text(stringValue, digits)
}

// marked writes an object that stands for what JSON lacks, and reports whether it is one.
func (w *wireWriter) marked(object *event.Value) bool {
	if v := object.Field(bytesKey); v.Kind() == event.String {
		data, err := base64.StdEncoding.DecodeString(v.Text())
		if err == nil {
			w.bytes(bytesValue, data)
		}
		return err == nil
	}
	name := object.Field(doubleKey).Text()
	if name != "NaN" && name != "+Inf" && name != "-Inf" {
		return false
	}
	n, _ := strconv.ParseFloat(name, 64)
	w.fixed64(doubleValue, math.Float64bits(n))
	return true
}

func (w *wireWriter) text(number protowire.Number, text string) {
	w.out = protowire.AppendString(protowire.AppendTag(w.out, number, protowire.BytesType), event.ValidText(text))
}

func (w *wireWriter) bytes(number protowire.Number, data []byte) {
	w.out = protowire.AppendBytes(protowire.AppendTag(w.out, number, protowire.BytesType), data)
}

func (w *wireWriter) varint(number protowire.Number, n uint64) {
	w.out = protowire.AppendVarint(protowire.AppendTag(w.out, number, protowire.VarintType), n)
}

func (w *wireWriter) fixed64(number protowire.Number, bits uint64) {
	w.out = protowire.AppendFixed64(protowire.AppendTag(w.out, number, protowire.Fixed64Type), bits)
}

// open begins an inner message, with one byte for its length, and returns where its content starts.
func (w *wireWriter) open(number protowire.Number) int {
	w.out = append(protowire.AppendTag(w.out, number, protowire.BytesType), 0)
	return len(w.out)
}

func (w *wireWriter) close(start int) {
	size := uint64(len(w.out) - start)
	if size < 0x80 {
		w.out[start-1] = byte(size)
		return
	}
	var length [10]byte
	w.out = slices.Replace(w.out, start-1, start, protowire.AppendVarint(length[:0], size)...)
}
