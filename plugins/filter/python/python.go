// Package python is the filter that runs a Python snippet on the payload.
package python

import (
	_ "embed"
	"strconv"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/interpreter"
)

//go:embed host.py
var host string

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:         "python",
	Interpreter:  "python",
	Summary:      "Runs a Python script on the payload.",
	Parses:       true,
	WholePayload: true,
}, build)

type settings struct {
	interpreter.Settings
	Interpreter    string `default:"python3" desc:"The program, such as that of a virtual environment."`
	MaxMemoryBytes int    `default:"268435456" min:"0" desc:"How much memory each interpreter may add after the script's first imports, not counting forty times the event's size. With 0 there is no limit."`
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	setup.Variables().Get("PYTHONPATH") // the interpreter reads it, so --set may give it
	return interpreter.NewFilter(s.Settings, interpreter.Language{
		Target: "python", Program: s.Interpreter, Host: host,
		// It writes no .pyc files, and holds back nothing that is printed.
		Args: []string{"-B", "-u", "-X", "utf8", "-c", "exec(open('" + interpreter.HostPath + "').read())", s.Format, strconv.Itoa(s.MaxMemoryBytes)},
	}, func(snippet string) string { return snippet }, setup)
}
