package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/internal/tool/graph"
)

var graphFormats = map[string]func(*graph.Graph) string{"text": (*graph.Graph).Text, "mermaid": (*graph.Graph).Mermaid, "dot": (*graph.Graph).DOT}

func (a *app) graphCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "graph FILE...",
		Short:   "Draw a pipeline with its conditions",
		Example: "  numastash graph pipeline.yaml --format dot | dot -Tsvg > pipeline.svg",
	}
	var flags pipelineFlags
	flags.addTo(command)
	format := command.Flags().String("format", "text", "text, mermaid or dot")
	command.RunE = func(_ *cobra.Command, paths []string) error {
		draw := graphFormats[*format]
		if draw == nil {
			return fmt.Errorf("--format must be text, mermaid or dot, not %q", *format)
		}
		p, _, err := flags.loadValid(a, paths)
		if err != nil {
			return err
		}
		_, err = fmt.Fprint(a.console.Stdout, draw(graph.Of(p)))
		return withStatus(exitFailed, err)
	}
	return command
}
