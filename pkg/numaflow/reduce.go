package numaflow

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"time"

	"github.com/cespare/xxhash/v2"
	reducepb "github.com/numaproj/numaflow-go/pkg/apis/proto/reduce/v1"
	sessionpb "github.com/numaproj/numaflow-go/pkg/apis/proto/sessionreduce/v1"
	"github.com/numaproj/numaflow-go/pkg/info"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/numastash/numastash/pkg/event"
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

// startThatNames returns what a reducer's reply gives as the start of its window.
//
// Numaflow names an output by that start, the window's end and a position, and drops one whose name it saw
// in the last minute. Positions shift when a replay brings events in another order, and a session's begin anew
// whenever another session of its keys ends. The start serves for nothing but that name, so it carries a
// hash of the output: a repeat is still dropped, and a different output is not.
func startThatNames(m *event.Message, serial uint64) *timestamppb.Timestamp {
	hash := xxhash.NewWithSeed(serial)
	_, _ = hash.WriteString(node.JoinKeys(m.Keys)) // a hash takes all
	_, _ = hash.Write(m.Payload)
	const bits = 47 // a valid timestamp ends with the year 9999
	return timestamppb.New(time.UnixMilli(int64(hash.Sum64() >> (64 - bits))))
}
