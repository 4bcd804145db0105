// Package model is the filter that asks a model server, over the Open Inference Protocol.
package model

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "model",
	Summary: "Adds a model's outputs, from a server of the Open Inference Protocol such as KServe, Triton or MLServer.",
}, build)

type settings struct {
	Endpoint      httpclient.Endpoint                        `required:"true" desc:"The server, without /v2."`
	Name          string                                     `required:"true" desc:"The model."`
	Version       string                                     `desc:"Its version. Without it the server chooses."`
	Inputs        config.Map[string, config.List[event.Ref]] `required:"true" desc:"Each input tensor, and the fields that fill it, in order."`
	Datatypes     config.Map[string, datatype]               `desc:"An input's type, if it is not FP32: BOOL, BYTES, INT8 to INT64, UINT8 to UINT64, FP16 or FP64."`
	Shapes        config.Map[string, config.List[int]]       `desc:"An input's shape, if it is not [1, -1]. -1 stands for the size that the values give."`
	Outputs       config.List[string]                        `desc:"The output tensors to ask for. The default is all of them."`
	Target        event.Ref                                  `default:"prediction" desc:"The field that gets the outputs, by name."`
	OutageTimeout time.Duration                              `unit:"s" desc:"How long a request is tried again before its event fails. Without it no event fails for an outage."`
	httpclient.Access
}

type filter struct {
	settings
	inputs []input
	server *server
	// needsBinary says that the server has refused JSON, and then answered in binary.
	needsBinary atomic.Bool
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	setup.Traits.Waits = true
	inputs, inputsErr := s.compileInputs()
	server, err := newServer(&s, setup)
	return &filter{settings: s, inputs: inputs, server: server}, errors.Join(inputsErr, err)
}

func (f *filter) Connect(ctx context.Context) error {
	return f.server.ready(ctx)
}

func (f *filter) Apply(ctx context.Context, e *event.Event) error {
	isBinary := f.needsBinary.Load()
	err := f.predict(ctx, e, isBinary)
	if isBinary || !errors.Is(err, errNeedsBinary) {
		return err
	}
	err = f.predict(ctx, e, true)
	if err == nil {
		f.needsBinary.Store(true)
	}
	return err
}

func (f *filter) predict(ctx context.Context, e *event.Event, isBinary bool) error {
	request, err := f.request(e, isBinary)
	if err != nil {
		return err
	}
	var reply *httpclient.Reply
	err = f.server.retryBudget.Do(ctx, func() (err error) {
		reply, err = f.server.try(ctx, request)
		return err
	})
	if err != nil {
		return err
	}
	outputs, err := outputsOf(e, reply)
	if err != nil {
		return err
	}
	return e.Set(f.Target, outputs)
}

// request in binary has the FP16 inputs so, and asks for all outputs so, since their types are not known.
func (f *filter) request(e *event.Event, isBinary bool) (request, error) {
	root, inputs, outputs := e.NewObject(), e.NewArray(), e.NewArray()
	var tail []byte
	for i := range f.inputs {
		tensor, err := f.inputs[i].tensor(e)
		if err != nil {
			return request{}, err
		}
		if isBinary && f.inputs[i].datatype.name == "FP16" {
			tail = moveHalves(e, tensor, tail)
		}
		inputs.Append(tensor)
	}
	for _, name := range f.Outputs {
		output := e.NewObject()
		output.Put("name", e.NewString(name))
		if isBinary {
			setParameter(e, output, "binary_data", e.NewBool(true))
		}
		outputs.Append(output)
	}
	root.Put("inputs", inputs)
	if outputs.Len() > 0 {
		root.Put("outputs", outputs)
	}
	if isBinary {
		setParameter(e, root, "binary_data_output", e.NewBool(true))
	}
	return request{root.AppendJSON(nil), tail}, nil
}
