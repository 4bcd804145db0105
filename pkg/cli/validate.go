package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/internal/host/builtin"
	"github.com/numastash/numastash/pkg/internal/pipeline"
)

// pipelineFlags are those of the commands that read pipelines.
type pipelineFlags struct {
	overrides []string
	options   pipeline.Options
}

func (f *pipelineFlags) addTo(command *cobra.Command) {
	command.Args = needsArguments("name a YAML file with a pipeline")
	command.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
	command.Flags().StringArrayVar(&f.overrides, "set", nil, "set a variable, as `VERTEX[.ROLE].NAME=VALUE`; ROLE is transformer, fallback or onSuccess")
}

// readOptions returns all that a pipeline is read with.
func (f *pipelineFlags) readOptions(a *app) (pipeline.Options, error) {
	options := f.options
	options.Catalog, options.Environ, options.Mounts = a.catalog, a.environ, &a.mounts
	options.CheckBuiltIns = builtin.CheckKafka
	errs := []error{a.generalErr}
	for _, text := range f.overrides {
		override, err := pipeline.ParseOverride(text)
		options.Overrides, errs = append(options.Overrides, override), append(errs, err)
	}
	return options, withStatus(exitUsage, errors.Join(errs...))
}

func (f *pipelineFlags) load(a *app, paths []string) ([]*pipeline.Pipeline, []pipeline.Finding, error) {
	options, err := f.readOptions(a)
	if err != nil {
		return nil, nil, err
	}
	pipelines, findings := pipeline.Load(paths, options)
	return pipelines, findings, nil
}

// loadValid returns the files' one pipeline. Its findings are those that hold only here, or only on a cluster.
func (f *pipelineFlags) loadValid(a *app, paths []string) (*pipeline.Pipeline, []pipeline.Finding, error) {
	pipelines, findings, err := f.load(a, paths)
	if err != nil {
		return nil, nil, err
	}
	p, err := pipeline.One(pipelines, findings)
	return p, findings, withStatus(exitUsage, err)
}

func (a *app) validateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "validate FILE...",
		Short: "Check pipelines without running them",
		Long: `Check all that can be known without data: Numaflow's own rules, every node's settings,
and that an edge takes the events that fail. What cannot be checked here, such as someone
else's image, is a note and no error.`,
		Example: "  numastash validate pipeline.yaml secrets.yaml",
	}
	var flags pipelineFlags
	flags.addTo(command)
	connect := command.Flags().Bool("connect", false, "also try each source, sink and state store")
	command.RunE = func(command *cobra.Command, paths []string) error {
		pipelines, findings, err := flags.load(a, paths)
		if err != nil {
			return err
		}
		var errs []error
		for _, finding := range findings {
			if severity := finding.Severity(); severity == pipeline.Error {
				errs = append(errs, finding)
			} else {
				fmt.Fprintf(a.console.Stderr, "%s: %v\n", severity, finding)
			}
		}
		if errs != nil {
			return withStatus(exitUsage, errors.Join(errs...))
		}
		for _, p := range pipelines {
			if *connect {
				if err := p.Connect(command.Context()); err != nil {
					errs = append(errs, err)
					continue
				}
			}
			fmt.Fprintf(a.console.Stdout, "%s: the %s %s is valid\n", p.At.File, p.Kind(), p.Name)
		}
		return withStatus(exitFailed, errors.Join(errs...))
	}
	return command
}
