package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/internal/host/runner"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/tool/replay"
)

func (a *app) replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "replay PIPELINE [LETTERS...]",
		Short: "Send dead letters through a mended pipeline",
		Long: `Read dead letters from the files, or from standard input, and send each event through the pipeline from the
vertex at which it failed. The sources do not start, no checkpoint moves, and no letter is deleted.
The exit status is 1 if a letter is not replayed, or fails again.`,
		Example: "  mv dead.jsonl old.jsonl && numastash replay pipeline.yaml old.jsonl",
	}
	var flags pipelineFlags
	flags.addTo(command)
	command.ValidArgsFunction = nil
	flags.options.StateURL = "none" // the journals and open windows are those of the pipeline that may be running
	with := command.Flags().StringArray("with", nil, "a YAML `file` with the Secrets and ConfigMaps that the pipeline names")
	at := command.Flags().StringArray("at", nil, "as `OLD=NEW`, the vertex for the letters of one that is gone; without OLD=, for lines that name no vertex")
	giveUpAfter := command.Flags().Duration("give-up-after", defaultGiveUpAfter, "how long a sink may keep failing, or a filter wait for its server; 0 for ever")
	command.RunE = func(_ *cobra.Command, args []string) error {
		p, findings, err := flags.loadValid(a, append([]string{args[0]}, *with...))
		if err != nil {
			return err
		}
		options := replay.Options{Options: runner.Options{Host: *a.newHost(), General: a.general, Stderr: a.console.Stderr, GiveUpAfter: *giveUpAfter}}
		var atErr error
		options.At, atErr = readEntrances(p, *at)
		paths := args[1:]
		if len(paths) == 0 {
			paths = []string{replay.StandardInput}
		}
		inputs, err := replay.Inputs(paths)
		if err := errors.Join(errorsBesideSources(p, findings), atErr, err); err != nil {
			return withStatus(exitUsage, err)
		}
		return a.work(&options.Host, func(ctx, drain context.Context) error {
			summary, err := replay.Run(ctx, drain, p, inputs, options)
			if summary == nil {
				return err
			}
			fmt.Fprintln(a.console.Stderr, summary)
			return errors.Join(err, summary.Err())
		})
	}
	return command
}

// errorsBesideSources leaves out what only a source lacks on this machine.
func errorsBesideSources(p *pipeline.Pipeline, findings []pipeline.Finding) error {
	return pipeline.Join(slices.Concat(findings, runner.Unsupported(p, true)), func(f pipeline.Finding) bool {
		v := p.Vertex(f.Vertex)
		return f.OnlyHere && (v == nil || v.Source == nil)
	})
}

func readEntrances(p *pipeline.Pipeline, texts []string) (map[string]string, error) {
	entrances := map[string]string{}
	for _, text := range texts {
		old, name, isRenamed := strings.Cut(text, "=")
		if !isRenamed {
			old, name = "", text
		}
		if p.Vertex(name) == nil {
			return nil, fmt.Errorf("--at: there is no vertex %q; numastash graph shows their names", name)
		}
		entrances[old] = name
	}
	return entrances, nil
}
