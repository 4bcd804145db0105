package cli

import (
	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/internal/tool/schema"
)

func (a *app) schemaCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "schema",
		Short: "Print a JSON Schema, by which an editor completes and checks a pipeline",
		Long: `Print a JSON Schema of the short form, with the nodes and options of this binary.
An editor that has yaml-language-server uses it for a file that starts with this line:

  # yaml-language-server: $schema=pipeline.schema.json`,
		Example: "  numastash schema > pipeline.schema.json\n  numastash schema --tests > test.schema.json",
		Args:    cobra.NoArgs,
	}
	ofTests := command.Flags().Bool("tests", false, "print the schema of test files")
	command.RunE = func(*cobra.Command, []string) error {
		document := schema.Tests()
		if !*ofTests {
			document = schema.Pipeline(a.catalog)
		}
		_, err := a.console.Stdout.Write(document)
		return withStatus(exitFailed, err)
	}
	return command
}
