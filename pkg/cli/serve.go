package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/host/local"
	"github.com/numastash/numastash/pkg/internal/sys/console"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow"
)

// role is a way to use one node: how it is made, served in a pod, and run with --local.
type role[Vertex node.Vertex] struct {
	kind  node.Kind
	build func(*node.Host, *node.Definition) (Vertex, error)
	serve func(numaflow.Pod, context.Context, Vertex) error
	local func(f local.Filter, ctx, drain context.Context, name string, v Vertex) error
}

func (a *app) serveCommands() []*cobra.Command {
	return []*cobra.Command{
		role[*node.Feed]{node.KindSource, (*node.Host).NewFeed, numaflow.Pod.ServeSource, local.Filter.Source}.command(a, &cobra.Command{
			Use:     "source NODE",
			Short:   "Serve a source",
			Example: "  FILE_PATH='logs/*.gz' numastash source file --local",
		}),
		role[*node.Mapper]{node.KindFilter, (*node.Host).NewTransformer, numaflow.Pod.ServeTransformer, local.Filter.Map}.command(a, &cobra.Command{
			Use:     "transform NODE",
			Short:   "Serve a filter as a source's transformer: @timestamp becomes the event time",
			Example: `  echo '{"at":1767225600}' | DATE_MATCH='[at, UNIX]' numastash transform date --local --envelope`,
		}),
		role[*node.Mapper]{node.KindFilter, (*node.Host).NewMapper, numaflow.Pod.ServeMap, local.Filter.Map}.command(a, &cobra.Command{
			Use:     "map NODE",
			Short:   "Serve a filter as a map, or as a transformer that leaves the event time alone",
			Example: `  echo '{"a":1}' | JQ_EXPRESSION='.b = .a + 1' numastash map jq --local`,
		}),
		role[*node.Reduction]{node.KindReducer, (*node.Host).NewReduction, numaflow.Pod.ServeReduce, local.Filter.Reduce}.command(a, &cobra.Command{
			Use:     "reduce NODE",
			Short:   "Serve a reducer; with --local, all of standard input is one window",
			Example: `  AGGREGATE_GROUP_BY=status AGGREGATE_FIELDS='{requests: count()}' numastash reduce aggregate --local < events.jsonl`,
		}),
		role[*node.Writer]{node.KindSink, (*node.Host).NewWriter, numaflow.Pod.ServeSink, local.Filter.Sink}.command(a, &cobra.Command{
			Use:     "sink NODE",
			Short:   "Serve a sink",
			Example: `  FILE_PATH='out/%{level}.jsonl' numastash sink file --local < events.jsonl`,
		}),
	}
}

func (r role[Vertex]) command(a *app, command *cobra.Command) *cobra.Command {
	names := a.catalog.Names(r.kind)
	command.Long = fmt.Sprintf("%s.\n\nNODE is one of: %s.\nIts settings are environment variables; see: numastash nodes NODE", command.Short, strings.Join(names, ", "))
	command.ValidArgs = names
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("name one %s: %s", r.kind, strings.Join(names, ", "))
		}
		return nil
	}
	isLocal := command.Flags().Bool("local", false, "use standard input and output, one message a line, in place of Numaflow")
	envelope := command.Flags().Bool("envelope", false, "with --local, print each message with its tags, keys, event time and metadata")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if *envelope && !*isLocal {
			return errors.New("--envelope needs --local")
		}
		return r.run(a, args[0], *isLocal, *envelope)
	}
	return command
}

func (r role[Vertex]) run(a *app, name string, isLocal, envelope bool) error {
	definition, err := a.catalog.Find(r.kind, name)
	if err != nil {
		return withStatus(exitUsage, err)
	}
	if isLocal && r.kind == node.KindSource && namesStore(a.environ) && console.IsClosed(os.Stdout) {
		return withStatus(exitUsage, errClosedOutput)
	}
	host := a.newHost()
	var pod numaflow.Pod
	var podErr error
	if !isLocal {
		host.GiveUpAfter = 0
		pod, podErr = numaflow.Join(host, a.general)
	}
	if folder := a.general.WorkingFolder; folder != "" && host.InCluster {
		podErr = errors.Join(podErr, config.Wrong(node.WorkingFolder, cmp.Or(os.MkdirAll(folder, 0o750), os.Chdir(folder))))
	}
	vertex, err := r.build(host, definition)
	if err := errors.Join(err, podErr); err != nil {
		return withStatus(exitUsage, err)
	}
	if err := vertex.Start(); err != nil {
		return withStatus(exitUsage, errors.Join(err, vertex.Close()))
	}
	return a.work(host, func(ctx, drain context.Context) (err error) {
		defer func() { err = errors.Join(err, vertex.Close()) }()
		if isLocal {
			return r.local(local.Filter{Host: host, Envelope: envelope}, ctx, drain, name, vertex)
		}
		return r.serve(pod, drain, vertex)
	})
}
