package model

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// datatype is the type of a tensor's elements, such as INT and 32.
type datatype struct {
	name, family string
	bits         int
}

func (d *datatype) UnmarshalText(text []byte) error {
	d.name = strings.ToUpper(strings.TrimSpace(string(text)))
	if names := "BOOL BYTES INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64 FP16 FP32 FP64"; !slices.Contains(strings.Fields(names), d.name) {
		return fmt.Errorf("%q is none of %s", text, names)
	}
	d.family = strings.TrimRight(d.name, "0123456789")
	d.bits, _ = strconv.Atoi(d.name[len(d.family):]) // BOOL and BYTES have none
	return nil
}

func (datatype) Syntax() string { return "type" }

// element checks a value here, because a server may round or wrap it without a word.
func (d datatype) element(e *event.Event, v *event.Value) (*event.Value, error) {
	text := strings.TrimSpace(v.Text())
	switch d.family {
	case "BYTES":
		return e.NewString(v.Text()), nil
	case "BOOL":
		truth, err := strconv.ParseBool(text)
		return e.NewBool(truth), err
	case "INT":
		n, err := strconv.ParseInt(withoutZeroFraction(text), 10, d.bits)
		return e.NewInt(n), err
	case "UINT":
		n, err := strconv.ParseUint(withoutZeroFraction(text), 10, d.bits)
		return e.NewNumber(strconv.FormatUint(n, 10)), err
	}
	const largestHalf = 65504
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) || d.bits == 32 && math.Abs(n) > math.MaxFloat32 || d.bits == 16 && math.Abs(n) > largestHalf {
		return nil, strconv.ErrRange
	}
	return e.NewFloat(n), nil
}

func withoutZeroFraction(number string) string {
	if whole, fraction, _ := strings.Cut(number, "."); strings.Trim(fraction, "0") == "" {
		return whole
	}
	return number
}

type input struct {
	name     string
	fields   []event.Ref
	datatype datatype
	shape    []int
}

func (s *settings) compileInputs() (inputs []input, err error) {
	for _, entry := range s.Inputs {
		inputs = append(inputs, input{entry.Key, entry.Value, datatype{"FP32", "FP", 32}, []int{1, -1}})
	}
	named := func(option, name string) *input {
		if i := slices.IndexFunc(inputs, func(in input) bool { return in.name == name }); i >= 0 {
			return &inputs[i]
		}
		err = errors.Join(err, config.Wrongf(option, "%s is not among the INPUTS", name))
		return &input{}
	}
	for _, entry := range s.Datatypes {
		named("DATATYPES", entry.Key).datatype = entry.Value
	}
	for _, entry := range s.Shapes {
		named("SHAPES", entry.Key).shape = entry.Value
		if open := slices.DeleteFunc(slices.Clone(entry.Value), func(size int) bool { return size > 0 }); len(open) > 0 && !slices.Equal(open, []int{-1}) {
			err = errors.Join(err, config.Wrongf("SHAPES", "%s needs sizes above 0, and at most one -1", entry.Key))
		}
	}
	return inputs, err
}

func (in *input) tensor(e *event.Event) (*event.Value, error) {
	data := e.NewArray()
	for _, field := range in.fields {
		for _, v := range appendScalars(nil, e.Get(field)) {
			if v.Kind() <= event.Null {
				return nil, fmt.Errorf("the event has no value for %s", field)
			}
			element, err := in.datatype.element(e, v)
			if err != nil {
				return nil, fmt.Errorf("%s does not fit the type %s", field, in.datatype.name)
			}
			data.Append(element)
		}
	}
	rest, shape := data.Len(), e.NewArray()
	for _, size := range in.shape {
		if size > 0 && rest%size != 0 {
			rest = 0
		} else if size > 0 {
			rest /= size
		}
	}
	if rest == 0 || rest > 1 && !slices.Contains(in.shape, -1) {
		return nil, fmt.Errorf("the %d values of %s do not fit the shape %v", data.Len(), in.name, in.shape)
	}
	for _, size := range in.shape {
		if size < 0 {
			size = rest
		}
		shape.Append(e.NewInt(int64(size)))
	}
	tensor := e.NewObject()
	tensor.Put("name", e.NewString(in.name))
	tensor.Put("shape", shape)
	tensor.Put("datatype", e.NewString(in.datatype.name))
	tensor.Put("data", data)
	return tensor, nil
}

// appendScalars appends what nested arrays hold, in order, or any other value itself.
func appendScalars(dst []*event.Value, v *event.Value) []*event.Value {
	if v.Kind() != event.Array {
		return append(dst, v)
	}
	for _, element := range v.Elements() {
		dst = appendScalars(dst, element)
	}
	return dst
}

func outputsOf(e *event.Event, reply *httpclient.Reply) (*event.Value, error) {
	tail := bytes.NewBuffer(reply.Body)
	jsonLength, err := strconv.Atoi(reply.Header.Get(jsonLengthHeader))
	if err != nil || jsonLength < 0 {
		jsonLength = tail.Len()
	}
	root, err := e.ParseBytes(tail.Next(jsonLength))
	if err != nil {
		return nil, fmt.Errorf("the model's answer is not JSON: %w", err)
	}
	outputs := e.NewObject()
	for _, tensor := range root.Field("outputs").Elements() {
		name, data := tensor.Field("name").Text(), tensor.Field("data")
		if data.Kind() == event.Array {
			data = e.NewArray(appendScalars(nil, data)...)
		} else if data, err = readBinary(e, tensor, tail); err != nil {
			return nil, fmt.Errorf("the model's output %.100q: %w", name, err)
		}
		if data.Len() == 1 {
			data = data.At(0)
		}
		outputs.Put(name, data)
	}
	return outputs, nil
}
