// Package cli is the command line. It is a package so that a binary with more nodes is only:
//
//	func main() {
//		os.Exit(cli.Main(append(plugins.Catalog(), mynode.Node)))
//	}
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/host/metrics"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/sys/console"
	"github.com/numastash/numastash/pkg/node"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

// app is what the commands share.
type app struct {
	catalog node.Catalog
	console *console.Console
	environ map[string]string
	general node.General
	// generalErr is reported by the commands that use those settings, with their own errors.
	generalErr error
	mounts     pipeline.Mounts
	log        *slog.Logger
	metrics    *metrics.Registry // of the last host
}

// Main runs the command in os.Args, and returns the exit status.
func Main(catalog node.Catalog) int {
	time.Local = time.UTC // the host's zone must change no result, and JavaScript's Date knows no other
	a := &app{catalog: catalog, console: console.New(os.Stdout, os.Stderr), environ: config.Environ()}
	a.general, a.generalErr = node.LoadGeneral(config.NewVariables(nil, a.environ))
	a.startLog()
	defer a.mounts.Remove()
	command, err := a.rootCommand().ExecuteC()
	if err == nil {
		return 0
	}
	known, ok := errors.AsType[*exitError](err)
	if !ok { // cobra's: a wrong command, flag or argument
		fmt.Fprintf(a.console.Stderr, "numastash: %v\nSee: %s --help\n", err, command.CommandPath())
		return exitUsage
	}
	for _, part := range config.Split(known.error) {
		fmt.Fprintf(a.console.Stderr, "numastash: %v\n", part)
	}
	return known.status
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "numastash",
		Short: "Sources, filters, reducers and sinks for Numaflow that are configured, not programmed",
		Example: `  numastash run pipeline.yaml
  echo 'took 42 ms' | GROK_MATCH='{message: "%{INT:ms:int} ms"}' numastash map grok --local`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(a.console.Stdout)
	root.SetErr(a.console.Stderr)
	addGroup := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	addGroup("Pipelines:", a.initCommand(), a.runCommand(), a.validateCommand(), a.testCommand(), a.traceCommand(), a.studioCommand(), a.replayCommand(), a.graphCommand(), a.renderCommand(), a.importCommand())
	addGroup("One node:", a.serveCommands()...)
	root.AddCommand(a.nodesCommand(), a.schemaCommand(), a.reassembleCommand(), a.unsealCommand(), a.versionCommand())
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() { // cobra's own have no example
		command.Example = cmp.Or(command.Example, map[string]string{"help": "  numastash help run", "completion": "  source <(numastash completion bash)"}[command.Name()])
	}
	return root
}

func (a *app) startLog() {
	var level slog.Level
	_ = level.UnmarshalText([]byte(a.general.LogLevel)) // the setting allows only slog's names
	options := &slog.HandlerOptions{Level: level}
	if a.general.LogFormat == "json" {
		a.log = slog.New(slog.NewJSONHandler(a.console.Stderr, options))
	} else {
		a.log = slog.New(slog.NewTextHandler(a.console.Stderr, options))
	}
	slog.SetDefault(a.log)
	slog.SetLogLoggerLevel(slog.LevelDebug) // the SDK's own chatter
}

const defaultGiveUpAfter = 30 * time.Second

// newHost returns a host with this process's variables and streams.
func (a *app) newHost() *node.Host {
	host := &node.Host{
		Variables: config.NewVariables(nil, a.environ), Catalog: a.catalog,
		Log: a.log, Stdin: os.Stdin, Stdout: a.console.Stdout, GiveUpAfter: defaultGiveUpAfter,
	}
	if a.general.MetricsAddr != "" {
		a.metrics = metrics.NewRegistry()
		host.Metrics = a.metrics.Counters
	}
	return host
}

// needsArguments refuses a command line without any, in the command's own words.
func needsArguments(advice string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New(advice)
		}
		return nil
	}
}

// exitError is an error with its exit status.
type exitError struct {
	status int
	error
}

func withStatus(status int, err error) error {
	if err == nil {
		return nil
	}
	return &exitError{status, err}
}
