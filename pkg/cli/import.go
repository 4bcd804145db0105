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
		Long: `Write the Pipeline that treats events as a Logstash configuration does, or as all those of a
pipelines.yml do. It is rendered for a cluster, unless you ask for --short. Standard error
says where it differs, and which Secret keys it needs; no password is written anywhere.
A plugin or option that numastash lacks is an error, and then nothing is written.`,
		Example: `  numastash import --short logstash.conf > pipeline.yaml
  numastash import --placeholders --name web /etc/logstash/conf.d > web.yaml
  numastash import --path /usr/share/logstash=. config/pipelines.yml > all.yaml`,
		Args: needsArguments("name a Logstash configuration, a folder of them, or a pipelines.yml"),
	}
	options := importer.Options{Catalog: a.catalog}
	var base logstash.Pipeline
	flags := command.Flags()
	flags.BoolVar(&options.Short, "short", false, "write the short form, to keep and edit, and not its rendering for a cluster")
	flags.BoolVar(&options.Mono, "mono", false, "write a MonoVertex, which has one input and one output")
	flags.BoolVar(&options.Placeholders, "placeholders", false, "put a marked stand-in in the place of each plugin that cannot be imported")
	flags.BoolVar(&base.ECS, "ecs", false, "write the fields of Logstash 8, as under pipeline.ecs_compatibility")
	flags.BoolVar(&base.Escapes, "escapes", false, `read \n and the like in strings, as under config.support_escapes`)
	flags.StringVar(&options.Name, "name", "", "the `NAME` of the resource and of its Secret (default: the file's)")
	flags.StringToStringVar((*map[string]string)(&options.Paths), "path", nil, "say where a folder that the configuration names is on this machine, as `THERE=HERE`")
	flags.StringArrayVar(&options.Patterns, "patterns", nil, "a `FOLDER` of pattern files that Logstash loads without a patterns_dir")
	command.MarkFlagsMutuallyExclusive("short", "mono")
	command.RunE = func(_ *cobra.Command, paths []string) error {
		pipelines, err := readLogstash(paths, base, options.Paths)
		if err != nil {
			return withStatus(exitUsage, err)
		}
		options.Origin = strings.Join(paths, ", ")
		if name := filepath.Base(paths[0]); len(paths) == 1 && name != "conf.d" && name != "pipelines.yml" {
			options.Name = cmp.Or(options.Name, strings.TrimSuffix(name, filepath.Ext(name)))
		}
		result, err := importer.Import(pipelines, options)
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

func readLogstash(paths []string, base logstash.Pipeline, elsewhere logstash.Paths) (_ []logstash.Pipeline, err error) {
	if extension := filepath.Ext(paths[0]); len(paths) == 1 && (extension == ".yml" || extension == ".yaml") {
		return logstash.ReadPipelines(paths[0], base, elsewhere)
	}
	base.Files, err = logstash.ReadFiles(paths)
	return []logstash.Pipeline{base}, err
}
