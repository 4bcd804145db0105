package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/internal/tool/pipetest"
	"github.com/numastash/numastash/pkg/internal/tool/trace"
	"github.com/numastash/numastash/pkg/node"
)

func (a *app) traceCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "trace FILE...",
		Short: "Show what a pipeline does to the events on standard input",
		Long: `Lead each event on standard input through a pipeline, and show what each step changes, which
edges take it and what the sinks would write. No source is read, and no sink is written to.`,
		Example: "  head -1 access.log | numastash trace pipeline.yaml",
	}
	var flags pipelineFlags
	flags.addTo(command)
	at := command.Flags().String("at", "", "the `vertex` at which the events enter; without it, that is the only source")
	stubs := command.Flags().String("stubs", "{}", "what stands in for some steps, in `YAML` as in a test: {geoip: {set: {country: FR}}, dns: {fail: timeout}}")
	command.RunE = func(command *cobra.Command, paths []string) error {
		p, findings, err := flags.loadValid(a, paths)
		if err != nil {
			return err
		}
		entry, err := p.Entry(*at)
		if err != nil {
			return withStatus(exitUsage, fmt.Errorf("--at: %w", err))
		}
		host := a.newHost()
		host.Metrics = nil
		host.Stubs, err = pipetest.ParseStubs("--stubs", *stubs)
		if err := errors.Join(err, p.BlockingErrors(findings, entry, host.Stubs)); err != nil {
			return withStatus(exitUsage, err)
		}
		printer := &trace.Printer{To: a.console.Stdout}
		return withStatus(exitFailed, trace.Run(command.Context(), p, *host, entry, node.Sample{Reader: os.Stdin}, printer.Print))
	}
	return command
}
