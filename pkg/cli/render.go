package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/tool/render"
)

func (a *app) renderCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "render FILE",
		Short: "Write all that a cluster needs to run a pipeline",
		Long: `Turn a pipeline in the short form into the cheapest MonoVertex or Pipeline that does its work, with Services for its
listeners, volumes for its state and ConfigMaps for its files. It meets the restricted policy of Pod Security.
Standard error names the keys that its Secret must have.`,
		Example: "  numastash render web.yaml | kubectl apply -f -",
		Args:    cobra.MatchAll(needsArguments("name a pipeline in the short form"), cobra.MaximumNArgs(1)),
	}
	options := render.Options{Catalog: a.catalog}
	command.RunE = func(_ *cobra.Command, paths []string) error {
		options.Comment = "Rendered from " + paths[0] + ". Change that, and render it again."
		result, err := render.Render(pipeline.ReadFile(paths[0]), options)
		if err != nil {
			return withStatus(exitUsage, err)
		}
		for _, note := range pipeline.Sorted(slices.Concat(result.Notes, result.Absent)) {
			fmt.Fprintf(a.console.Stderr, "note: %v\n", note)
		}
		_, err = a.console.Stdout.Write(result.YAML)
		return withStatus(exitFailed, err)
	}
	return command
}
