package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/internal/host/runner"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/sys/console"
	"github.com/numastash/numastash/pkg/internal/tool/studio"
	"github.com/numastash/numastash/pkg/state"
)

type runFlags struct {
	pipelineFlags
	grpc        bool
	httpAddr    string
	giveUpAfter time.Duration
	stateDir    string
	studio      bool
	studioAddr  string
}

func (a *app) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run FILE...",
		Short: "Run a Pipeline or MonoVertex on this machine",
		Long: `Run a Pipeline or MonoVertex on this machine, until its sources end or Ctrl-C drains it.
Further files may hold the Secrets and ConfigMaps that it names. The log and the summary go
to standard error.`,
		Example: "  numastash run pipeline.yaml --set in.FILE_PATH='/var/log/nginx/*.log'",
	}
	var flags runFlags
	flags.addTo(command)
	command.Flags().BoolVar(&flags.grpc, "grpc", false, "start each container as a process, and drive it through the SDK's sockets")
	command.Flags().BoolVar(&flags.options.Once, "once", false, "make every source bounded; a generator gives one period's messages")
	command.Flags().DurationVar(&flags.giveUpAfter, "give-up-after", defaultGiveUpAfter, "how long a sink may keep failing, or a filter wait for its server, when all sources are batches; 0 for ever")
	command.Flags().StringVar(&flags.stateDir, "state", "", "keep checkpoints, journals and open windows in this `folder`, whatever STATE_URL says")
	command.Flags().StringVar(&flags.httpAddr, "http-addr", "127.0.0.1:8443", "the `address` at which http sources listen")
	command.Flags().BoolVar(&flags.studio, "studio", false, "serve a page that shows the pipeline as it runs")
	command.Flags().StringVar(&flags.studioAddr, "studio-addr", studio.DefaultAddress, studioAddrUsage)
	command.RunE = func(_ *cobra.Command, paths []string) error {
		if command.Flags().Changed("studio-addr") && !flags.studio {
			return errors.New("--studio-addr needs --studio")
		}
		flags.options.Outlines = flags.studio
		p, findings, err := flags.loadOne(a, paths)
		if err != nil {
			return err
		}
		if keepsState(p, flags.stateDir) && printsEvents(p) && console.IsClosed(os.Stdout) {
			return withStatus(exitUsage, errClosedOutput)
		}
		options := runner.Options{Host: *a.newHost(), General: a.general, Stderr: a.console.Stderr, Once: flags.options.Once, HTTPAddr: flags.httpAddr, GiveUpAfter: flags.giveUpAfter}
		if flags.grpc {
			if options.Host.Metrics != nil {
				return withStatus(exitUsage, errors.New("NUMASTASH_METRICS_ADDR: with --grpc the nodes are in other processes, so there are no metrics to serve"))
			}
			if options.Binary, err = os.Executable(); err != nil {
				return withStatus(exitFailed, err)
			}
		}
		if flags.studio {
			return a.runInStudio(&flags, paths, p, findings, options)
		}
		return a.work(&options.Host, func(ctx, drain context.Context) error { return a.run(ctx, drain, p, options) })
	}
	return command
}

func (f *runFlags) loadOne(a *app, paths []string) (*pipeline.Pipeline, []pipeline.Finding, error) {
	if f.stateDir != "" {
		var err error
		if f.options.StateURL, err = state.FileURL(f.stateDir); err != nil {
			return nil, nil, withStatus(exitUsage, err)
		}
	}
	pipelines, findings, err := f.load(a, paths)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range pipelines {
		findings = append(findings, runner.Unsupported(p, f.options.Once)...)
	}
	err = pipeline.Join(findings, func(f pipeline.Finding) bool { return !f.OnlyOnCluster })
	if len(pipelines) > 1 || len(pipelines) == 0 && err == nil {
		err = errors.Join(err, fmt.Errorf("run takes one Pipeline or MonoVertex, but the files hold %d", len(pipelines)))
	}
	if err != nil {
		return nil, nil, withStatus(exitUsage, err)
	}
	return pipelines[0], findings, nil
}

func (a *app) run(ctx, drain context.Context, p *pipeline.Pipeline, options runner.Options) error {
	run, err := runner.Start(ctx, p, options)
	if err != nil {
		return err
	}
	return a.await(ctx, drain, p, run)
}

// await runs a pipeline that has started to its end, and tells of it.
func (a *app) await(ctx, drain context.Context, p *pipeline.Pipeline, run *runner.Run) error {
	defer context.AfterFunc(drain, func() {
		a.log.Info("stopping once the events under way are stored; press Ctrl-C to stop at once")
	})()
	if a.metrics != nil {
		a.metrics.WatchUnrouted(run.Unrouted)
	}
	hideTable := a.showLiveTable(p, run)
	err := run.Wait(ctx, drain)
	hideTable()
	run.WriteSummary(a.console.Stderr)
	return err
}

const redrawInterval = 500 * time.Millisecond

// showLiveTable keeps a table of the vertices at the foot of a terminal, unless it would erase
// what is typed there, or what a program such as jq prints of the events.
func (a *app) showLiveTable(p *pipeline.Pipeline, run *runner.Run) (hide func()) {
	readsStdin := slices.ContainsFunc(p.Containers(), func(c *pipeline.Container) bool { return c.Node.ReadsStdin })
	if !a.console.HasTerminal() || readsStdin && console.IsTerminal(os.Stdin) || printsEvents(p) && console.IsPipe(os.Stdout) {
		return func() {}
	}
	table, ended := run.NewLiveTable(time.Now()), make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		defer a.console.Status()
		for ticks := time.Tick(redrawInterval); ; {
			select {
			case <-ticks:
				a.console.Status(table.Lines(time.Now())...)
			case <-ended:
				return
			}
		}
	})
	return func() {
		close(ended)
		drawing.Wait()
	}
}
