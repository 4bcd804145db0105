package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/internal/sys/console"
	"github.com/numastash/numastash/pkg/internal/tool/pipetest"
	"github.com/numastash/numastash/pkg/internal/tool/scaffold"
)

func (a *app) initCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a first pipeline and its test, from a sample of your log",
		Long: `Write a pipeline, its test and the schemas for an editor into a folder, or into this one.
With a sample, the pipeline has the codec or pattern that fits most of its lines, and the
test holds the first of those lines. Nothing is overwritten.`,
		Example: "  numastash init web --sample /var/log/nginx/access.log",
		Args:    cobra.MaximumNArgs(1),
	}
	sample := command.Flags().String("sample", "", "a `file` of the log that the pipeline is to read")
	command.RunE = func(command *cobra.Command, args []string) error {
		if a.generalErr != nil {
			return withStatus(exitUsage, a.generalErr)
		}
		folder := append(args, ".")[0]
		result, err := scaffold.Write(command.Context(), folder, *sample, pipetest.Options{Catalog: a.catalog, Environ: a.environ, Timeout: time.Minute})
		if err != nil {
			return withStatus(exitUsage, err)
		}
		lines := append(result.Findings(), "Wrote "+strings.Join(result.Files, ", ")+".")
		if *sample != "" {
			lines = append(lines, "The test holds the first lines of your sample, so read it before you share it.")
		}
		for _, line := range append(lines, "Next: numastash run "+filepath.Join(folder, scaffold.PipelineFile)) {
			fmt.Fprintln(a.console.Stdout, console.Printable(line))
		}
		return nil
	}
	return command
}
