package otlp_test

import (
	"bufio"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	logspb "go.opentelemetry.io/proto/otlp/logs/v1"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/sink/otlp"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, otlp.Node) }

type options = map[string]string

// receiver is a stand-in for both protocols. It fails each request that has the body "bad".
type receiver struct {
	testserver.Gate
	httpStatus int
	grpcStatus *status.Status
	response   string

	mu       sync.Mutex
	requests []*logspb.LogsData
	headers  string
}

func bodiesOf(logs ...*logspb.LogsData) (bodies []string) {
	for _, request := range logs {
		for _, resource := range request.GetResourceLogs() {
			for _, scope := range resource.GetScopeLogs() {
				for _, record := range scope.GetLogRecords() {
					bodies = append(bodies, record.GetBody().GetStringValue())
				}
			}
		}
	}
	return bodies
}

func (r *receiver) takes(logs *logspb.LogsData, headers map[string][]string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Contains(bodiesOf(logs), "bad") {
		return false
	}
	r.requests, r.headers = append(r.requests, logs), strings.ToLower(fmt.Sprint(headers))
	return true
}

func (r *receiver) stored() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return bodiesOf(r.requests...)
}

func (r *receiver) serve(t *testing.T, protocol string, more ...grpc.ServerOption) options {
	if protocol == "http" {
		return options{"ENDPOINT": r.Serve(t, r)}
	}
	server := grpc.NewServer(append(more, grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		logs, response := &logspb.LogsData{}, &emptypb.Empty{}
		if err := stream.RecvMsg(logs); err != nil {
			return err
		}
		if headers, _ := metadata.FromIncomingContext(stream.Context()); !r.takes(logs, headers) {
			return r.grpcStatus.Err()
		}
		response.ProtoReflect().SetUnknown([]byte(r.response))
		return stream.SendMsg(response)
	}))...)
	listener := r.Listen(t)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return options{"ENDPOINT": "http://" + listener.Addr().String(), "PROTOCOL": "grpc"}
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	switch logs := new(logspb.LogsData); {
	case request.URL.Path != "/v1/logs" || proto.Unmarshal(body, logs) != nil:
		w.WriteHeader(http.StatusNotFound)
	case r.takes(logs, request.Header):
		_, _ = io.WriteString(w, r.response)
	default:
		body, _ = proto.Marshal(r.grpcStatus.Proto())
		w.WriteHeader(r.httpStatus)
		_, _ = w.Write(body)
	}
}

func newSink(t *testing.T, given ...options) *node.Writer {
	sink, err := nodetest.NewWriter(t, otlp.Node, given...)
	testkit.Check(t, err)
	return sink
}

func variables(given options) options {
	return options{"OTLP_ENDPOINT": given["ENDPOINT"], "OTLP_PROTOCOL": given["PROTOCOL"]}
}

func TestItConforms(t *testing.T) {
	for _, protocol := range []string{"http", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			conformance.Sink(t, func(t *testing.T) conformance.Destination {
				r := &receiver{httpStatus: http.StatusBadRequest, grpcStatus: status.New(codes.InvalidArgument, "no")}
				return conformance.Destination{Command: testkit.Command("sink otlp", variables(r.serve(t, protocol))), Stored: r.stored, Outage: r, Unacceptable: []byte("bad")}
			})
		})
	}
}

func TestFailures(t *testing.T) {
	const alone, all, retried = "stored rejected", "rejected rejected", "retry retry"
	for answer, want := range map[any]string{
		400: alone, 413: alone, 500: all, 429: retried, 502: retried, 503: retried, 504: retried, 401: retried, 403: retried, 404: retried,
		codes.InvalidArgument: alone, codes.ResourceExhausted: alone, codes.Internal: all, codes.Unknown: all, codes.FailedPrecondition: all,
		codes.Canceled: retried, codes.DeadlineExceeded: retried, codes.Aborted: retried, codes.OutOfRange: retried, codes.Unavailable: retried,
		codes.DataLoss: retried, codes.Unauthenticated: retried, codes.PermissionDenied: retried, codes.Unimplemented: retried,
	} {
		protocol, r := "http", &receiver{grpcStatus: status.New(codes.Unknown, "its reason")}
		if code, isGRPC := answer.(codes.Code); isGRPC {
			protocol, r.grpcStatus = "grpc", status.New(code, "its reason")
		}
		r.httpStatus, _ = answer.(int)
		if got, reasons := nodetest.Answers(t, newSink(t, r.serve(t, protocol)), "good", "bad"); got != want || !strings.Contains(reasons, `: "its reason"`) {
			t.Errorf("%v gives %s (%s), want %s", answer, got, reasons, want)
		}
	}
}

func TestAReceiverSetsThePause(t *testing.T) {
	busy, _ := status.New(codes.ResourceExhausted, "busy").WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(300 * time.Millisecond)})
	sink, start := newSink(t, (&receiver{grpcStatus: busy}).serve(t, "grpc")), time.Now()
	first, _ := nodetest.Answers(t, sink, "bad")
	second, _ := nodetest.Answers(t, sink, "good")
	if first != "retry" || second != "stored" || time.Since(start) < 300*time.Millisecond {
		t.Errorf("got %s and %s after %v", first, second, time.Since(start))
	}
}

func TestPartialSuccess(t *testing.T) {
	const warning, oneRejected = "\x0a\x05\x12\x03old", "\x0a\x07\x08\x01\x12\x03old"
	for _, protocol := range []string{"http", "grpc"} {
		got, _ := nodetest.Answers(t, newSink(t, (&receiver{response: warning}).serve(t, protocol)), "a", "b")
		testkit.Equal(t, "the answers to a warning", got, "stored stored")

		r := &receiver{response: oneRejected}
		endpoint := r.serve(t, protocol)
		got, reasons := nodetest.Answers(t, newSink(t, endpoint), "a", "b")
		if got != "rejected rejected" || !strings.Contains(reasons, `rejected 1 of the request's 2 records: "old"`) || len(r.requests) != 1 {
			t.Errorf("with a fallback: %s (%s), in %d requests", got, reasons, len(r.requests))
		}

		host, expect := testkit.WatchedHost(t, variables(endpoint))
		sink, err := host.NewWriter(otlp.Node)
		testkit.Check(t, err)
		got, _ = nodetest.Answers(t, sink, "a", "b")
		testkit.Equal(t, "the answers without a fallback", got, "stored stored")
		expect("1", "rejected 1 of")
		testkit.Check(t, sink.Close())
	}
}

func TestAWebPageIsNoSuccess(t *testing.T) {
	got, _ := nodetest.Answers(t, newSink(t, (&receiver{response: "<html>Sign in"}).serve(t, "http")), "a")
	testkit.Equal(t, "the answer", got, "retry")
}

func TestOptions(t *testing.T) {
	r := &receiver{}
	endpoint := r.serve(t, "http")["ENDPOINT"] + "/v1/logs"
	sink := newSink(t, options{"ENDPOINT": endpoint, "MAX_REQUEST_BYTES": "1", "CONCURRENCY": "2", "RESOURCE": `{service.name: "%{app}"}`})
	testkit.Check(t, sink.Connect(t.Context()))
	got, _ := nodetest.Answers(t, sink, `{"app":"shop"}`, `{"app":"shop","resource":{"attributes":{"service.name":"own"}}}`, `{}`, `{"app":"shop","resource":"a"}`)
	testkit.Equal(t, "the answers", got, "stored stored stored rejected")
	var services []string
	for _, request := range r.requests[1:] {
		for _, attribute := range request.GetResourceLogs()[0].GetResource().GetAttributes() {
			services = append(services, attribute.GetKey()+"="+attribute.GetValue().GetStringValue())
		}
	}
	testkit.Equal(t, "the resources", slices.Sorted(slices.Values(services)), []string{"service.name=own", "service.name=shop"})
	testkit.Equal(t, "the requests", len(r.requests), 4)
	if _, err := nodetest.NewWriter(t, otlp.Node, options{"ENDPOINT": endpoint, "PROTOCOL": "grpc"}); err == nil {
		t.Error("gRPC takes a path")
	}
}

func TestGRPCWithMutualTLSAndHeaders(t *testing.T) {
	trusted, certificate, key := testserver.MutualTLS(t)
	trusted.ClientAuth = tls.RequireAndVerifyClientCert
	r, dir := &receiver{}, t.TempDir()
	given, file := r.serve(t, "grpc", grpc.Creds(credentials.NewTLS(trusted))), testkit.WriteFile(t, dir, "cert.pem", certificate)
	given["ENDPOINT"] = strings.Replace(given["ENDPOINT"], "http", "https", 1)
	if err := newSink(t, given).Connect(t.Context()); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("an unknown server gives %v", err)
	}
	got, reason := nodetest.Answers(t, newSink(t, given, options{
		"TLS_CA_FILE": file, "TLS_CERT_FILE": file, "TLS_KEY_FILE": testkit.WriteFile(t, dir, "key.pem", key),
		"BEARER_TOKEN": "let-me-in", "HEADERS": "{X-Scope-OrgID: shop}", "HTTP_COMPRESSION": "true",
	}), "a")
	if got != "stored" || !strings.Contains(r.headers, "authorization:[bearer let-me-in]") || !strings.Contains(r.headers, "x-scope-orgid:[shop]") {
		t.Errorf("got %s (%s) with the headers %s", got, reason, r.headers)
	}
}

// TEST_OTLP_RECEIVER names a program on the Collector's otlpreceiver. Its arguments are the addresses for gRPC and HTTP,
// and it writes each request as a line of OTLP's JSON.
func TestTheCollectorsReceiver(t *testing.T) {
	program := os.Getenv("TEST_OTLP_RECEIVER")
	if program == "" {
		t.Skip("TEST_OTLP_RECEIVER is not set")
	}
	addresses := options{"grpc": "127.0.0.1:" + conformance.FreePort(t), "http": "127.0.0.1:" + conformance.FreePort(t)}
	collector := exec.CommandContext(t.Context(), program, addresses["grpc"], addresses["http"])
	output, _ := collector.StdoutPipe()
	testkit.Check(t, collector.Start())
	t.Cleanup(func() { _ = collector.Wait() })
	testkit.Await(t, "the receiver", func() bool {
		connection, err := net.Dial("tcp", addresses["http"])
		return err == nil && connection.Close() == nil
	})
	var got, want any
	testkit.Check(t, json.Unmarshal([]byte(testserver.OTLPRequest), &want))
	received := bufio.NewReader(output)
	for protocol, address := range addresses {
		for _, compresses := range []string{"false", "true"} {
			sink := newSink(t, options{"ENDPOINT": "http://" + address, "PROTOCOL": protocol, "HTTP_COMPRESSION": compresses})
			testkit.Check(t, sink.Connect(t.Context()))
			if answers, reasons := nodetest.Answers(t, sink, testserver.OTLPEvents...); answers != "stored stored" {
				t.Fatal(answers, reasons)
			}
			line, _ := received.ReadBytes('\n')
			testkit.Check(t, json.Unmarshal(line, &got))
			testkit.Equal(t, "the request", got, want)
		}
	}
	// That is past the 4 MiB which it takes over gRPC.
	go func() { _, _ = io.Copy(io.Discard, received) }()
	answers, _ := nodetest.Answers(t, newSink(t, options{"ENDPOINT": "http://" + addresses["grpc"], "PROTOCOL": "grpc"}), "a", strings.Repeat("x", 5<<20), "b")
	testkit.Equal(t, "the answers", answers, "stored rejected stored")
}
