package tcp_test

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/tcp"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, tcp.Node) }

func TestItConforms(t *testing.T) {
	t.Parallel()
	conformance.Listener(t, func(*testing.T) conformance.Sender {
		return conformance.Sender{
			Command: testkit.Command("source tcp", nil),
			Send: func(ctx context.Context, address string, records []string) error {
				return testkit.SendText(ctx, "tcp", address, strings.Join(records, "\n")+"\n")
			},
		}
	})
}

var sendersPort = regexp.MustCompile(`("port":|127\.0\.0\.1:)\d+`)

func TestEvents(t *testing.T) {
	const sender = `"host":"127.0.0.1","port":0}`
	for name, c := range map[string]struct {
		options map[string]string
		sent    string
		want    []string
	}{
		"lines, the last without its end":  {nil, "a\r\n\nb", []string{`{"message":"a",` + sender, `{"message":"b",` + sender}},
		"JSON keeps a host of its own":     {map[string]string{"CODEC": "json"}, `{"host":"web"}{"n":1}`, []string{`{"host":"web","port":0}`, `{"n":1,` + sender}},
		"under ECS the sender is metadata": {map[string]string{"ECS_COMPATIBILITY": "v8"}, "a\n", []string{`{"message":"a","event":{"original":"a"}}`}},
		"ECS without the original":         {map[string]string{"ECS_COMPATIBILITY": "v8", "KEEP_ORIGINAL": "false"}, "a\n", []string{`{"message":"a"}`}},
		"an original that is there stays": {
			map[string]string{"ECS_COMPATIBILITY": "v8", "CODEC": "json"}, `[{"event":{"original":"a"}}, {"event":1}, 2]`, []string{`{"event":{"original":"a"}}`, `{"event":1}`, `2`},
		},
		"raw stays as it is": {map[string]string{"CODEC": "raw"}, "\x00\x01", []string{"\x00\x01"}},
		"lines are joined for each connection": {
			map[string]string{"CODEC": "multiline", "MULTILINE_PATTERN": `^\s`}, "a\n b\nc\n", []string{`{"message":"a\n b",` + sender, `{"message":"c",` + sender},
		},
		"a long line is passed over": {map[string]string{"MAX_FRAME_BYTES": "5"}, "1234567\nb\n", []string{
			`{"message":"12345","failure":{"input":"127.0.0.1:0","error":"a record is longer than the limit of 5 bytes (TCP_MAX_FRAME_BYTES)"},"tags":["_sourcefailure"],` + sender,
			`{"message":"b",` + sender,
		}},
		"nothing is unpacked": {nil, string(testkit.Gzip(t, "a\n")), []string{
			`{"message":"","failure":{"input":"127.0.0.1:0","error":"this is a gzip file, not text; the codec raw passes on any bytes"},"tags":["_sourcefailure"],` + sender,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			source, address := testkit.Listen(t, tcp.Node, c.options)
			testkit.Check(t, testkit.SendText(t.Context(), "tcp", address, c.sent))
			got := testkit.Received(t, source, len(c.want))
			for i := range got {
				got[i] = sendersPort.ReplaceAllString(got[i], "${1}0")
			}
			testkit.Equal(t, "events", got, c.want)
		})
	}
}

func TestAShortLineDoesNotWaitForTheNext(t *testing.T) {
	for codec, line := range map[string]string{"line": "a\n", "json": "{}\n"} {
		source, address := testkit.Listen(t, tcp.Node, map[string]string{"CODEC": codec})
		connection, err := net.Dial("tcp", address)
		testkit.Check(t, err)
		for range 2 {
			_, err = io.WriteString(connection, line)
			testkit.Check(t, err)
			testkit.Received(t, source, 1)
		}
		testkit.Check(t, connection.Close())
	}
}

func TestAStopDeliversWhatHasArrivedAndTellsTheSender(t *testing.T) {
	source, address := testkit.Listen(t, tcp.Node, nil)
	connection, err := net.Dial("tcp", address)
	testkit.Check(t, err)
	_, err = io.WriteString(connection, "a\nb\nhal")
	testkit.Check(t, err)
	source.Stop()
	messages, err := source.All()
	testkit.Check(t, err)
	testkit.Equal(t, "events", nodetest.Texts(messages), []string{"a", "b", "hal_sourcefailure"})
	if _, err := connection.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the sender reads %v", err)
	}
}

func TestMutualTLS(t *testing.T) {
	trusted, certificate, key := testserver.MutualTLS(t)
	stranger, _, _ := testserver.MutualTLS(t)
	dir := t.TempDir()
	file := testkit.WriteFile(t, dir, "cert.pem", certificate)
	source, address := testkit.Listen(t, tcp.Node, map[string]string{
		"TLS_CERT_FILE": file, "TLS_CA_FILE": file, "TLS_KEY_FILE": testkit.WriteFile(t, dir, "key.pem", key), "CODEC": "json",
	})
	if early, _ := source.Take(1, time.Millisecond); len(early) > 0 {
		t.Fatal("an event came from nobody")
	}
	testkit.Check(t, testkit.SendText(t.Context(), "tcp", address, `{"message":"plain"}`+"\n"))
	for _, c := range []struct {
		message      string
		certificates []tls.Certificate
	}{{"anonymous", nil}, {"stranger", stranger.Certificates}, {"trusted", trusted.Certificates}} {
		connection, err := tls.Dial("tcp", address, &tls.Config{RootCAs: trusted.ClientCAs, Certificates: c.certificates})
		testkit.Check(t, err)
		_, _ = io.WriteString(connection, `{"message":"`+c.message+`","sslsubject":"forged"}`+"\n")
		_ = connection.CloseWrite()
		_, _ = io.ReadAll(connection)
	}
	got := sendersPort.ReplaceAllString(testkit.Received(t, source, 1)[0], "${1}0")
	testkit.Equal(t, "the first event", got, `{"message":"trusted","sslsubject":"CN=tests","host":"127.0.0.1","port":0}`)
}

func TestWrongSettings(t *testing.T) {
	for setting, want := range map[string]string{
		"TCP_PORT=70000": "from 0 to 65535", "TCP_MODE=batch": "a listener has no end", "TCP_SHARDS=2": "does not split",
		"TCP_TLS_CA_FILE=a": "needs TLS_CERT_FILE", "TCP_TLS_CERT_FILE=a": "go together", "TCP_TLS_CLIENT_AUTH=optional": "needs TLS_CA_FILE",
	} {
		variables := map[string]string{"TCP_PORT": "5000"}
		name, value, _ := strings.Cut(setting, "=")
		variables[name] = value
		host := node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(variables, nil)}
		if _, err := host.NewFeed(tcp.Node); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", setting, err)
		}
	}
}
