package numaflow

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	sdk "github.com/numaproj/numaflow-go/pkg"
	"github.com/numaproj/numaflow-go/pkg/info"
	"google.golang.org/grpc/experimental"
	"google.golang.org/grpc/mem"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

const defaultSocketDir = "/var/run/numaflow"

// oldestNumaflow is the first that honours a map's nack; before it, the event would be lost. An older one
// reads this in a node's server info and refuses to start. The suffix is the SDK's way to leave out release candidates.
const oldestNumaflow = "1.8.2-z"

func init() {
	for server := range info.MinimumNumaflowVersion { // the SDK has no option for it
		info.MinimumNumaflowVersion[server] = oldestNumaflow
	}
	// gRPC's own pool has no size between 32 KiB and 1 MiB, and so would clear a whole MiB for each pack.
	pool, _ := mem.NewBinaryTieredBufferPool(8, 12, 14, 15, 16, 17, 18, 19, 20, 22, 24, 26) // these exponents are valid
	experimental.SetDefaultBufferPool(pool)
}

// Pod is what Numaflow tells a container of where it runs.
type Pod struct {
	socketDir string
	role      wire.Role
	// isMonoVertex says that the sink is in this pod, and waits for full batches.
	isMonoVertex bool
	log          *slog.Logger
	// A source sends packs if packEvents is more than 1.
	packEvents, maxMessageBytes int
	edgeTags                    []string // nil if they are not known
}

// ErrNoPod is the error of [Join] anywhere but under Numaflow or a harness.
var ErrNoPod = errors.New("this is not a Numaflow pod: add --local to use standard input and output, or try a whole pipeline with the run command")

// Join reads Numaflow's variables, and tells the host what follows from them.
func Join(host *node.Host, general node.General) (Pod, error) {
	get := func(name string) string { return host.Variables.Get("NUMAFLOW_" + name) }
	pod := Pod{
		socketDir: cmp.Or(general.SocketDir, defaultSocketDir), role: wire.Role(get("UD_CONTAINER_TYPE")), isMonoVertex: get("MONO_VERTEX_NAME") != "",
		log: host.Log, packEvents: general.PackEvents, edgeTags: general.EdgeTags, maxMessageBytes: general.BufferLimit(),
	}
	host.Vertex = cmp.Or(general.Vertex, get("VERTEX_NAME"), get("MONO_VERTEX_NAME"))
	host.Secondary = pod.role == wire.FallbackSink || pod.role == wire.OnSuccessSink
	host.InCluster = get("POD") != ""
	host.Link = node.Socket
	if get("PIPELINE_NAME") != "" {
		host.Link = node.Buffer
	}
	if general.SocketDir == "" && pod.role == "" && !host.InCluster {
		return pod, ErrNoPod
	}
	return pod, nil
}

// serve runs a server until ctx ends. The SDK also stops by itself when a stream breaks,
// and reports that as success.
func serve(ctx context.Context, server sdk.Server) error {
	if err := server.Start(ctx); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return nil
	case <-time.After(time.Second): // the SDK has signal handlers of its own, which may be ahead of ours
		return errors.New("the server stopped after an error on a stream")
	}
}
