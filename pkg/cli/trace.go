package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/internal/tool/trace"
	"github.com/numastash/numastash/pkg/node"
)

func (a *app) traceCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "trace FILE...",
		Short: "Show what a pipeline does to the events on standard input",
		Long: `Lead each event on standard input through a pipeline, and show what each step changes and
which edges take it. No source is read, and no sink is written to.`,
		Example: "  head -1 access.log | numastash trace pipeline.yaml",
	}
	var flags pipelineFlags
	flags.addTo(command)
	at := command.Flags().String("at", "", "the `vertex` at which the events enter; without it, that is the only source")
	command.RunE = func(command *cobra.Command, paths []string) error {
		p, findings, err := flags.loadValid(a, paths)
		if err != nil {
			return err
		}
		entry, err := p.Entry(*at)
		if err != nil {
			return withStatus(exitUsage, fmt.Errorf("--at: %w", err))
		}
		if err := p.BlockingErrors(findings, entry); err != nil {
			return withStatus(exitUsage, err)
		}
		host := a.newHost()
		host.Metrics = nil
		printer := &trace.Printer{To: a.console.Stdout}
		return withStatus(exitFailed, trace.Run(command.Context(), p, *host, entry, node.Sample{Reader: os.Stdin}, printer.Print))
	}
	return command
}
