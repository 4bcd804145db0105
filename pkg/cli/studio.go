package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/internal/host/runner"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/tool/studio"
)

const studioAddrUsage = "the `address` of the page; one that is not loopback needs " + studio.TokenVariable

func (a *app) studioCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "studio FILE...",
		Short: "Serve a page that draws a pipeline, tries events on it and helps with grok",
		Long: `Serve a page that draws a pipeline with its findings, shows what each step does to the events
that you paste, and has a workbench for grok. The page follows the file as you save it.
No source is read, and no sink is written to. To watch a pipeline at work, use run --studio.`,
		Example: "  numastash studio pipeline.yaml",
	}
	var flags pipelineFlags
	flags.addTo(command)
	address := command.Flags().String("addr", studio.DefaultAddress, studioAddrUsage)
	command.RunE = func(command *cobra.Command, paths []string) error {
		interrupted, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		page, err := a.openStudio(&flags, studio.Options{Paths: paths, Address: *address})
		if err != nil {
			return err
		}
		defer page.Close()
		<-interrupted.Done()
		return nil
	}
	return command
}

func (a *app) openStudio(flags *pipelineFlags, options studio.Options) (page *studio.Studio, err error) {
	for _, path := range options.Paths {
		if info, err := os.Stat(path); err != nil {
			return nil, withStatus(exitUsage, err)
		} else if !info.Mode().IsRegular() {
			return nil, withStatus(exitUsage, fmt.Errorf("%s is no plain file, and the studio reads its files again and again", path))
		}
	}
	if options.Read, err = flags.readOptions(a); err != nil {
		return nil, err
	}
	options.Token = a.environ[studio.TokenVariable]
	if page, err = studio.Listen(options); err != nil {
		return nil, withStatus(exitUsage, err)
	}
	fmt.Fprintf(a.console.Stderr, "The studio is at %s\n", page.URL)
	return page, nil
}

// runInStudio keeps the page up after the sources have ended, since a short run would leave no time to look.
func (a *app) runInStudio(flags *runFlags, paths []string, p *pipeline.Pipeline, findings []pipeline.Finding, options runner.Options) error {
	live := studio.NewLive(p, findings)
	page, err := a.openStudio(&flags.pipelineFlags, studio.Options{Paths: paths, Address: flags.studioAddr, Live: live})
	if err != nil {
		return err
	}
	defer page.Close()
	options.Host.Failures = live.Failures
	return a.work(&options.Host, func(ctx, drain context.Context) error {
		run, err := runner.Start(ctx, p, options)
		if err != nil {
			return err
		}
		stopWatching := live.Watch(run)
		err = a.await(ctx, drain, p, run)
		stopWatching()
		if err == nil && drain.Err() == nil {
			fmt.Fprintf(a.console.Stderr, "The run has ended. The studio stays at %s until Ctrl-C.\n", page.URL)
			<-drain.Done()
		}
		return err
	})
}
