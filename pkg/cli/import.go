package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/internal/tool/importer"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

func (a *app) importCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "import FILE|FOLDER...",
		Short: "Turn a Logstash configuration into a pipeline",
		Long: `Write the Pipeline that treats events as a Logstash configuration does. Standard error says
where it differs, and which Secret keys and volumes it needs; no password is written anywhere.
A plugin or option that numastash lacks is an error, and then nothing is written.`,
		Example: `  numastash import logstash.conf > pipeline.yaml
  numastash import --placeholders --name web /etc/logstash/conf.d > web.yaml`,
		Args: needsArguments("name a Logstash configuration, or a folder of them"),
	}
	options := importer.Options{Catalog: a.catalog}
	flags := command.Flags()
	flags.BoolVar(&options.Mono, "mono", false, "write a MonoVertex, which has one input and one output")
	flags.BoolVar(&options.Placeholders, "placeholders", false, "put a marked stand-in in the place of each input and output that numastash lacks")
	flags.BoolVar(&options.ECS, "ecs", false, "add the fields of Logstash 8, as under pipeline.ecs_compatibility")
	flags.BoolVar(&options.Escapes, "escapes", false, `read \n and the like in strings, as under config.support_escapes`)
	flags.StringVar(&options.Name, "name", "", "the `NAME` of the resource and of its Secret (default: the file's)")
	command.RunE = func(_ *cobra.Command, paths []string) error {
		files, err := logstash.ReadFiles(paths)
		if err != nil {
			return withStatus(exitUsage, err)
		}
		options.Origin = strings.Join(paths, ", ")
		if base := filepath.Base(paths[0]); len(paths) == 1 && base != "conf.d" {
			options.Name = cmp.Or(options.Name, strings.TrimSuffix(base, filepath.Ext(base)))
		}
		result, err := importer.Import(files, options)
		if err != nil {
			return withStatus(exitUsage, err)
		}
		for _, note := range result.Notes {
			fmt.Fprintf(a.console.Stderr, "note: %v\n", note)
		}
		_, err = a.console.Stdout.Write(result.YAML)
		return withStatus(exitFailed, err)
	}
	return command
}
