package otlp

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"sync"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/kit/bulk"
	"github.com/numastash/numastash/pkg/retry"
	"github.com/numastash/numastash/plugins/internal/otlp"
)

type grpcExporter struct {
	settings *settings
	client   *httpclient.Client // for its headers
	address  string
	usesTLS  bool

	mu         sync.Mutex
	connection *grpc.ClientConn
}

func newGRPCExporter(s *settings, client *httpclient.Client) (*grpcExporter, error) {
	endpoint, _ := url.Parse(s.Endpoint.String()) // the setting has checked it
	g := &grpcExporter{settings: s, client: client, usesTLS: endpoint.Scheme == "https"}
	port := "4317"
	if g.usesTLS {
		port = "443"
	}
	g.address = net.JoinHostPort(endpoint.Hostname(), cmp.Or(endpoint.Port(), port))
	if endpoint.Path != "" {
		return g, config.Wrongf("ENDPOINT", "has no path with PROTOCOL=grpc")
	}
	return g, nil
}

func (g *grpcExporter) connect() (_ *grpc.ClientConn, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.connection != nil {
		return g.connection, nil
	}
	security := insecure.NewCredentials()
	if g.usesTLS {
		configuration, err := g.settings.TLSConfig()
		if err != nil {
			return nil, retry.Misconfigured(err)
		}
		security = credentials.NewTLS(configuration)
	}
	calls := []grpc.CallOption{grpc.ForceCodec(encoded{})}
	if g.settings.HTTPCompression {
		calls = append(calls, grpc.UseCompressor(gzip.Name))
	}
	pauses := backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 2, Jitter: 0.2, MaxDelay: 5 * time.Second}
	g.connection, err = grpc.NewClient("passthrough:///"+g.address, grpc.WithTransportCredentials(security), grpc.WithUserAgent("numastash"),
		grpc.WithDefaultCallOptions(calls...), grpc.WithConnectParams(grpc.ConnectParams{Backoff: pauses, MinConnectTimeout: 20 * time.Second}))
	return g.connection, err
}

func (g *grpcExporter) export(ctx context.Context, request []byte) (response []byte, err error) {
	connection, err := g.connect()
	if err != nil {
		return nil, err
	}
	headers := metadata.MD{}
	for name, values := range g.client.Header {
		headers.Set(name, values...)
	}
	ctx = metadata.NewOutgoingContext(ctx, headers)
	if g.settings.RequestTimeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, g.settings.RequestTimeout)
		defer cancel()
	}
	if err = connection.Invoke(ctx, otlp.GRPCMethod, request, &response); err != nil {
		return nil, g.classify(status.Convert(err))
	}
	return response, nil
}

// classify follows the specification's table, but never gives events up for what speaks of the settings.
func (g *grpcExporter) classify(s *status.Status) error {
	failure := &httpclient.StatusError{Class: httpclient.Retry, Message: fmt.Sprintf("%s: %s: %s", g.address, s.Code(), g.client.Quote([]byte(s.Message())))}
	willRecover := false
	for _, detail := range s.Details() {
		if info, isRetryInfo := detail.(*errdetails.RetryInfo); isRetryInfo {
			willRecover, failure.Wait = true, min(info.GetRetryDelay().AsDuration(), time.Hour)
		}
	}
	switch s.Code() {
	case codes.Canceled, codes.DeadlineExceeded, codes.Aborted, codes.OutOfRange, codes.Unavailable, codes.DataLoss:
		return failure
	case codes.Unauthenticated, codes.PermissionDenied, codes.Unimplemented, codes.NotFound:
		return retry.Misconfigured(failure)
	case codes.ResourceExhausted:
		if willRecover {
			return failure
		}
		return bulk.Refused(failure)
	case codes.InvalidArgument:
		return bulk.Refused(failure)
	default:
		return final{failure}
	}
}

func (g *grpcExporter) Close() error {
	if g.connection == nil {
		return nil
	}
	return g.connection.Close()
}

// encoded is the codec for messages that are bytes already.
type encoded struct{}

func (encoded) Name() string { return "proto" }

func (encoded) Marshal(request any) ([]byte, error) { return request.([]byte), nil }

func (encoded) Unmarshal(data []byte, response any) error {
	*response.(*[]byte) = data
	return nil
}
