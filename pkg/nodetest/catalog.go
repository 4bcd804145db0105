package nodetest

import (
	"github.com/numastash/numastash/pkg/node"
	codecs "github.com/numastash/numastash/plugins/codec"
	s3store "github.com/numastash/numastash/plugins/store/s3"
)

// Catalog returns the built-in codecs and stores, which sources and sinks need, and any other definitions.
func Catalog(others ...*node.Definition) node.Catalog {
	return append(append(codecs.Catalog(), s3store.Store), others...)
}
