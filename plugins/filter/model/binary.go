package model

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/x448/float16"

	"github.com/numastash/numastash/pkg/event"
)

// In the protocol's binary extension, tensors follow the JSON in its order, little-endian.
const (
	jsonLengthHeader = "Inference-Header-Content-Length"
	sizeParameter    = "binary_data_size"
)

var errNeedsBinary = errors.New("the server takes no 16-bit floats as JSON")

// refusesJSON knows the words that KServe and Triton share, for inputs and outputs, and for FP16 and BF16.
func refusesJSON(reply []byte) bool {
	return bytes.Contains(reply, []byte("16 data via JSON is not supported"))
}

// moveHalves appends an FP16 tensor's data to the bytes that follow the JSON, and leaves its size in their place.
func moveHalves(e *event.Event, tensor *event.Value, tail []byte) []byte {
	before := len(tail)
	for _, element := range tensor.Delete("data").Elements() {
		n, _ := strconv.ParseFloat(element.Text(), 32) // datatype.element has checked it
		tail = binary.LittleEndian.AppendUint16(tail, float16.Fromfloat32(float32(n)).Bits())
	}
	setParameter(e, tensor, sizeParameter, e.NewInt(int64(len(tail)-before)))
	return tail
}

func setParameter(e *event.Event, owner *event.Value, name string, value *event.Value) {
	parameters := e.NewObject()
	parameters.Put(name, value)
	owner.Put("parameters", parameters)
}

var errCutShort = errors.New("its binary data is cut short")

// readBinary takes an output's elements from the bytes that follow the JSON.
func readBinary(e *event.Event, tensor *event.Value, tail *bytes.Buffer) (*event.Value, error) {
	d := datatype{"BF16", "BF", 16} // which no input can have
	if name := tensor.Field("datatype").Text(); name != d.name {
		if err := d.UnmarshalText([]byte(name)); err != nil {
			return nil, err
		}
	}
	size, err := strconv.Atoi(tensor.Field("parameters").Field(sizeParameter).Text())
	if err != nil {
		return nil, errors.New("it has no data")
	}
	if size < 0 || size > tail.Len() {
		return nil, errCutShort
	}
	data := e.NewArray()
	for raw := bytes.NewBuffer(tail.Next(size)); raw.Len() > 0; {
		element, err := d.read(e, raw)
		if err != nil {
			return nil, fmt.Errorf("element %d: %w", data.Len(), err)
		}
		data.Append(element)
	}
	return data, nil
}

func (d datatype) read(e *event.Event, raw *bytes.Buffer) (*event.Value, error) {
	width := max(d.bits/8, 1)
	if d.family == "BYTES" { // each starts with its length
		width = 4
	}
	var word [8]byte
	if copy(word[:], raw.Next(width)) < width {
		return nil, errCutShort
	}
	bits := binary.LittleEndian.Uint64(word[:])
	switch {
	case d.family == "BYTES" && bits > uint64(raw.Len()):
		return nil, errCutShort
	case d.family == "BYTES":
		return e.NewString(string(raw.Next(int(bits)))), nil
	case d.family == "BOOL":
		return e.NewBool(bits != 0), nil
	case d.family == "UINT":
		return e.NewNumber(strconv.FormatUint(bits, 10)), nil
	case d.family == "INT":
		unused := 64 - d.bits
		return e.NewInt(int64(bits<<unused) >> unused), nil
	case d.name == "BF16": // the upper half of an FP32
		return e.NewFloat(float64(math.Float32frombits(uint32(bits << 16)))), nil
	case d.name == "FP16":
		return e.NewFloat(float64(float16.Frombits(uint16(bits)).Float32())), nil
	case d.name == "FP32":
		return e.NewFloat(float64(math.Float32frombits(uint32(bits)))), nil
	}
	return e.NewFloat(math.Float64frombits(bits)), nil
}
