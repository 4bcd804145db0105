package numaflow

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"

	reducepb "github.com/numaproj/numaflow-go/pkg/apis/proto/reduce/v1"
	sessionpb "github.com/numaproj/numaflow-go/pkg/apis/proto/sessionreduce/v1"
	"github.com/numaproj/numaflow-go/pkg/info"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// MaxMessageBytes is Numaflow's limit for one gRPC message.
const MaxMessageBytes = 64 << 20

// ServeReduce serves a reducer for every kind of window at once, since a container is not told its vertex's.
// It stands on the SDK's protocols and server info, but not on its servers: see [alignedService] and [sessionService].
func (p Pod) ServeReduce(ctx context.Context, reduction *node.Reduction) error {
	server := grpc.NewServer(grpc.MaxRecvMsgSize(MaxMessageBytes), grpc.MaxSendMsgSize(MaxMessageBytes))
	reducepb.RegisterReduceServer(server, &alignedService{reduction: reduction})
	sessionpb.RegisterSessionReduceServer(server, &sessionService{reduction: reduction})
	sockets, serving := errgroup.WithContext(ctx)
	defer context.AfterFunc(serving, server.Stop)() // Numaflow sends again whatever had no EOF
	for _, at := range []wire.Endpoint{wire.Reduce, wire.ReduceStream, wire.SessionReduce} {
		sockets.Go(func() error {
			listener, err := p.listen(at)
			if err != nil {
				return err
			}
			return server.Serve(listener)
		})
	}
	if err := sockets.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func (p Pod) listen(at wire.Endpoint) (net.Listener, error) {
	about := info.GetDefaultServerInfo()
	about.MinimumNumaflowVersion = oldestNumaflow
	if err := info.Write(about, info.WithServerInfoFilePath(at.InfoFile(p.socketDir))); err != nil {
		return nil, err
	}
	socket := at.Socket(p.socketDir)
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return net.Listen("unix", socket)
}
