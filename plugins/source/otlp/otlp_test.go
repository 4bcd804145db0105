package otlp_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	logspb "go.opentelemetry.io/proto/otlp/logs/v1"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	_ "google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/otlp"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, otlp.Node) }

type options = map[string]string

const export = "/opentelemetry.proto.collector.logs.v1.LogsService/Export"

func logsOf(bodies ...string) *logspb.LogsData {
	scope := &logspb.ScopeLogs{}
	for _, body := range bodies {
		scope.LogRecords = append(scope.LogRecords, &logspb.LogRecord{Body: &commonpb.AnyValue{Value: &commonpb.AnyValue_StringValue{StringValue: body}}})
	}
	return &logspb.LogsData{ResourceLogs: []*logspb.ResourceLogs{{ScopeLogs: []*logspb.ScopeLogs{scope}}}}
}

func call(ctx context.Context, address, method string, request proto.Message, more ...grpc.CallOption) error {
	connection, err := grpc.NewClient("passthrough:///"+address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer connection.Close() //nolint:errcheck // the call is over
	return connection.Invoke(ctx, method, request, &emptypb.Empty{}, more...)
}

func TestItConforms(t *testing.T) {
	t.Parallel()
	conformance.Listener(t, func(*testing.T) conformance.Sender {
		return conformance.Sender{
			Command: testkit.Command("source otlp", options{"OTLP_HTTP_PORT": "0"}), IsAcknowledged: true,
			Send: func(ctx context.Context, address string, records []string) error {
				return call(ctx, address, export, logsOf(records...))
			},
		}
	})
}

func listen(t *testing.T, given options) (source *nodetest.Source, address, httpAddress string) {
	given["HTTP_PORT"] = conformance.FreePort(t)
	source, address = testkit.Listen(t, otlp.Node, given)
	_, _ = source.Take(1, time.Millisecond) // the first read starts the source
	return source, address, "127.0.0.1:" + given["HTTP_PORT"]
}

// exchange acknowledges what comes while a sender is at work.
func exchange(t *testing.T, source *nodetest.Source, send func()) (events []string) {
	done := make(chan struct{}, 1)
	go func() {
		send()
		done <- struct{}{}
	}()
	for len(done) == 0 {
		messages, err := source.Take(1000, 5*time.Millisecond)
		testkit.Check(t, err)
		events = append(events, nodetest.Payloads(messages)...)
	}
	return events
}

func TestHTTP(t *testing.T) {
	source, _, address := listen(t, options{})
	binary, _ := proto.Marshal(logsOf("a", "b"))
	const json, protobuf = "application/json", "application/x-protobuf"
	for _, c := range []struct {
		path, contentType, body, answer string
		events                          []string
	}{
		{"/v1/logs", json, testserver.OTLPRequest, "200 application/json {}", testserver.OTLPEvents},
		{"/v1/logs", protobuf, string(binary), "200 application/x-protobuf ", []string{`{"message":"a"}`, `{"message":"b"}`}},
		{"/v1/logs", protobuf, "", "200 application/x-protobuf ", nil},
		{"/v1/logs", protobuf, string(binary) + "\x0a\x05", "400 application/x-protobuf \b\x03\x12Cthe request cannot be read", nil},
		{"/v1/logs", json, "{", `400 application/json {"code":3,`, nil},
		{"/v1/logs", "text/plain", "a", "415", nil},
		{"/v1/traces", protobuf, string(binary), "404", nil},
	} {
		var answer string
		events := exchange(t, source, func() {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address+c.path, bytes.NewReader(testkit.Gzip(t, c.body)))
			request.Header = http.Header{"Content-Type": {c.contentType}, "Content-Encoding": {"gzip"}}
			response, err := http.DefaultClient.Do(request)
			if answer = fmt.Sprint(err); err == nil {
				body, _ := io.ReadAll(response.Body)
				answer = fmt.Sprintf("%d %s %s", response.StatusCode, response.Header.Get("Content-Type"), body)
				_ = response.Body.Close()
			}
		})
		if !strings.HasPrefix(answer, c.answer) {
			t.Errorf("the answer is %q, want %q", answer, c.answer)
		}
		testkit.Equal(t, "events", events, c.events)
	}
}

func TestGRPC(t *testing.T) {
	limits, long := options{"MAX_CONTENT_LENGTH": "1000"}, strings.Repeat("x", 1500)
	for _, c := range []struct {
		options                  options
		method, body, compressor string
		want                     codes.Code
		reason                   string
	}{
		{limits, export, long, "gzip", codes.OK, ""},
		{limits, export, long + long, "gzip", codes.ResourceExhausted, "2000 bytes (OTLP_MAX_UNPACKED_BYTES)"},
		{limits, export, strings.Repeat(long, 2000), "", codes.ResourceExhausted, "1000 bytes (OTLP_MAX_CONTENT_LENGTH)"},
		{limits, "/opentelemetry.proto.collector.trace.v1.TraceService/Export", "a", "", codes.Unimplemented, "only logs are taken"},
		{options{"BEARER_TOKEN": "let-me-in"}, export, "a", "", codes.Unauthenticated, "missing or wrong"},
	} {
		source, address, _ := listen(t, c.options)
		var got *status.Status
		events := exchange(t, source, func() {
			got = status.Convert(call(t.Context(), address, c.method, logsOf(c.body), grpc.UseCompressor(c.compressor)))
		})
		if got.Code() != c.want || !strings.Contains(got.Message(), c.reason) || len(got.Details()) > 0 || (len(events) == 1) != (c.want == codes.OK) {
			t.Errorf("got %v and %d events, want %v", got, len(events), c.want)
		}
	}
}

func TestAFullBudgetAsksForAnotherTry(t *testing.T) {
	source, address, _ := listen(t, options{"MAX_CONTENT_LENGTH": "100000", "MAX_UNPACKED_BYTES": "1", "MAX_PENDING_BYTES": "120000"})
	logs, first := logsOf(strings.Repeat("x", 70_000)), make(chan error)
	go func() { first <- call(t.Context(), address, export, logs) }()
	batch, err := source.Read(t.Context(), 1, 20*time.Second)
	testkit.Check(t, err)
	got := status.Convert(call(t.Context(), address, export, logs))
	if got.Code() != codes.Unavailable || got.Details()[0].(*errdetails.RetryInfo).GetRetryDelay().AsDuration() != time.Second {
		t.Errorf("got %v", got)
	}
	source.Stop()
	batch.Ack()
	testkit.Check(t, <-first)
}

// TEST_OTLP_EXPORTER names a program on one of OpenTelemetry's SDKs, which logs each line of its input as the OTEL_ variables say.
func TestOpenTelemetrysExporters(t *testing.T) {
	program := os.Getenv("TEST_OTLP_EXPORTER")
	if program == "" {
		t.Skip("TEST_OTLP_EXPORTER is not set")
	}
	source, grpcAddress, httpAddress := listen(t, options{"BEARER_TOKEN": "let-me-in"})
	lines := testkit.Numbers(0, 5000)
	for protocol, address := range map[string]string{"grpc": grpcAddress, "http/protobuf": httpAddress} {
		for _, compression := range []string{"none", "gzip"} {
			exporter := exec.CommandContext(t.Context(), program)
			exporter.Stdin, exporter.Stderr = strings.NewReader(strings.Join(lines, "\n")), os.Stderr
			exporter.Env = []string{
				"OTEL_EXPORTER_OTLP_ENDPOINT=http://" + address, "OTEL_EXPORTER_OTLP_PROTOCOL=" + protocol, "OTEL_EXPORTER_OTLP_COMPRESSION=" + compression,
				"OTEL_EXPORTER_OTLP_HEADERS=authorization=Bearer%20let-me-in", "OTEL_SERVICE_NAME=shop",
			}
			var err error
			events := exchange(t, source, func() { err = exporter.Run() })
			testkit.Check(t, err)
			testkit.Equal(t, "messages", nodetest.Texts(nodetest.Messages(events...)), lines)
			if !strings.Contains(events[0], `"service.name":"shop"`) {
				t.Errorf("the first event is %s", events[0])
			}
		}
	}
}

func TestWrongSettings(t *testing.T) {
	for setting, want := range map[string]string{"OTLP_CODEC=line": "is not used", "OTLP_HTTP_PORT=70000": "OTLP_HTTP_PORT"} {
		name, value, _ := strings.Cut(setting, "=")
		host := node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(options{name: value}, nil)}
		if _, err := host.NewFeed(otlp.Node); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", setting, err)
		}
	}
}
