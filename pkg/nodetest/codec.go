package nodetest

import (
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	codecs "github.com/numastash/numastash/plugins/codec"
	s3store "github.com/numastash/numastash/plugins/store/s3"
)

// NewDecoder makes the codec that a source's options name, such as CODEC=csv. The others are codecs of your own.
func NewDecoder(options map[string]string, others ...*node.Definition) (codec.Decoder, error) {
	source := node.DefineSource(node.Info{Name: "x"}, func(_ struct{}, setup *node.Setup) (node.Source, error) { return node.Stdin(setup), nil })
	feed, err := codecHost(options, others).NewFeed(source)
	return feed.Decoder(), err
}

// NewEncoder is [NewDecoder] for a sink's options.
func NewEncoder(options map[string]string, to codec.Destination, others ...*node.Definition) (encoder *codec.Encoder, err error) {
	sink := node.DefineSink(node.Info{Name: "x"}, func(s codec.Encoding, setup *node.Setup) (_ node.Sink, err error) {
		encoder, err = setup.Encoder(s, to)
		return nil, err
	})
	_, err = codecHost(options, others).NewWriter(sink)
	return encoder, err
}

func codecHost(options map[string]string, others []*node.Definition) *node.Host {
	variables := map[string]string{}
	for name, value := range options {
		variables["X_"+name] = value
	}
	return &node.Host{Variables: config.NewVariables(variables, nil), Catalog: Catalog(others...)}
}

// Catalog returns the built-in codecs and stores, which sources and sinks need, and any other definitions.
func Catalog(others ...*node.Definition) node.Catalog {
	return append(append(codecs.Catalog(), s3store.Store), others...)
}
