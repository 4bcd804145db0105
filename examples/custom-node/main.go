// Command custom-node is numastash with one more filter, source and sink:
//
//	echo hello | LENGTH_TARGET=size go run ./examples/custom-node map length --local
package main

import (
	"os"

	"github.com/numastash/numastash/pkg/cli"
	"github.com/numastash/numastash/plugins"
)

func main() {
	os.Exit(cli.Main(append(plugins.Catalog(), length, spool, folder)))
}
