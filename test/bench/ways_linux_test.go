package bench

import (
	"bytes"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/pkg/numaflow/wire"
	"github.com/numastash/numastash/test/testkit"
)

// way is an interface through which a node is used.
type way struct {
	name     string
	slowness int // it gets so many times fewer events
	// drive returns what the node gave, apart from the files in dir whose names start with output.
	drive func(b *testing.B, c nodeCase, input feed, dir string) []byte
}

var ways = []way{{"local", 2, driveLocally}, {"run", 2, driveUnderRun}, {"socket", 15, driveOverSocket}}

var subcommands = map[node.Kind]string{node.KindSource: "source", node.KindFilter: "map", node.KindReducer: "reduce", node.KindSink: "sink"}

func driveLocally(b *testing.B, c nodeCase, input feed, dir string) []byte {
	stdin := input.path
	if c.kind == node.KindSource {
		stdin = os.DevNull
	}
	execute(b, dir, stdin, c.environment(), subcommands[c.kind], c.Node, "--local")
	return nil
}

// driveUnderRun puts the node into a pipeline from a file to standard output.
func driveUnderRun(b *testing.B, c nodeCase, input feed, dir string) []byte {
	source, sink, own := options{"file": options{"path": input.path, "codec": "line"}}, options{"stdout": options{}}, options{c.Node: c.Options}
	if input.lines[0][0] == '{' {
		source = options{"file": options{"path": input.path, "codec": "json"}}
	}
	pipeline := options{"env": options{"NUMASTASH_MAX_MESSAGE_BYTES": "67108864"}} // some codecs make one event of a whole file
	switch c.kind {
	case node.KindSource:
		source = own
	case node.KindFilter:
		pipeline["steps"] = []options{own}
	case node.KindReducer:
		sink["stdout"] = options{"codec": "raw"} // a result need not be text
		own["window"], sink["from"], pipeline["stages"] = "24h", "all", options{"all": own}
	default:
		sink = own
	}
	pipeline["sources"], pipeline["sinks"] = options{"in": source}, options{"out": sink}
	execute(b, dir, os.DevNull, nil, "run", testkit.WriteFile(b, dir, "bench.yaml", asJSON(pipeline)))
	return nil
}

// batchSize is Numaflow's default.
const batchSize = 500

// driveOverSocket takes Numaflow's part, whose time does not count.
func driveOverSocket(b *testing.B, c nodeCase, input feed, dir string) []byte {
	var output, printed, log bytes.Buffer
	keep := func(messages ...event.Message) {
		for _, m := range messages {
			output.Write(m.Payload)
		}
	}
	command := harness.Command{
		Path: "/bin/sh", Args: []string{"-c", `cd "$0" && exec "$@"`, dir, binary(b), subcommands[c.kind], c.Node}, Env: c.environment(), Stdout: &printed, Stderr: &log,
	}
	defer func() {
		if b.Failed() {
			b.Logf("%.1000s", &log)
		}
	}()
	ctx, messages := b.Context(), nodetest.Messages(input.lines...)
	switch c.kind {
	case node.KindSource:
		s, err := harness.StartSource(ctx, command)
		check(b, err)
		for got := 0; ; {
			batch, offsets, err := s.Read(ctx, batchSize, 300*time.Millisecond)
			check(b, err)
			if len(batch) == 0 && got > 0 {
				break
			} else if len(batch) > 0 {
				keep(batch...)
				check(b, s.Ack(ctx, offsets...))
				got += len(batch)
			}
		}
		check(b, s.Close())
	case node.KindFilter:
		m, err := harness.StartMap(ctx, command)
		check(b, err)
		for batch := range slices.Chunk(messages, batchSize) {
			out, _, err := m.Map(ctx, batch)
			check(b, err)
			keep(out...)
		}
		check(b, m.Close())
	case node.KindReducer:
		r, err := harness.StartReducer(ctx, command, wire.ReduceStream)
		check(b, err)
		span := node.Window{Start: messages[0].EventTime, End: messages[0].EventTime.Add(time.Hour)}
		window, emit := r.Open(span), func(m event.Message) error {
			keep(m)
			return nil
		}
		for i := range messages {
			check(b, window.Add(ctx, span, &messages[i], emit))
		}
		check(b, window.Close(ctx, emit))
		check(b, r.Close())
	default:
		s, err := harness.StartSink(ctx, command, wire.Sink)
		check(b, err)
		for batch := range slices.Chunk(messages, batchSize) {
			results, err := s.Write(ctx, batch)
			check(b, err)
			if at := slices.IndexFunc(results, func(r node.Result) bool { return r.Status != node.Stored }); at >= 0 {
				b.Fatalf("an event was not stored: %s", results[at].Reason)
			}
		}
		check(b, s.Close())
	}
	return append(output.Bytes(), printed.Bytes()...)
}
