// Command numastash holds every source, filter and sink, and runs whole pipelines.
package main

import (
	"os"

	"github.com/numastash/numastash/pkg/cli"
	"github.com/numastash/numastash/plugins"
)

func main() {
	os.Exit(cli.Main(plugins.Catalog()))
}
