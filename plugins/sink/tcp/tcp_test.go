package tcp_test

import (
	"crypto/tls"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/sink/tcp"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, tcp.Node) }

func TestItConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		receiver := testserver.NewLineReceiver(t)
		return conformance.Destination{
			Command: testkit.Command("sink tcp", map[string]string{"TCP_HOST": "127.0.0.1", "TCP_PORT": receiver.Port}),
			Stored:  receiver.Lines, Outage: receiver,
		}
	})
}

// serve returns the options that reach a receiver.
func serve(t *testing.T, receive func(net.Conn)) map[string]string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			receive(connection)
			_ = connection.Close()
		}
	}()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return map[string]string{"HOST": "127.0.0.1", "PORT": port}
}

func TestOnlyWhatTheReceiverHasReadIsStored(t *testing.T) {
	for name, c := range map[string]struct {
		receive func(net.Conn)
		want    string
	}{
		"it reads all":        {func(c net.Conn) { _, _ = io.ReadAll(c) }, "stored"},
		"it hangs up at once": {func(net.Conn) {}, "retry"},
		"it reads a part":     {func(c net.Conn) { _, _ = c.Read(make([]byte, 3)) }, "retry"},
		"it reads nothing":    {func(net.Conn) { time.Sleep(100 * time.Millisecond) }, "retry"},
		"it never hangs up":   {func(net.Conn) { time.Sleep(2 * time.Second) }, "retry"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options := serve(t, c.receive)
			if c.want == "retry" {
				options["TIMEOUT"] = "1s"
			}
			writer, err := nodetest.NewWriter(t, tcp.Node, options)
			testkit.Check(t, err)
			for range 3 {
				if got, reason := nodetest.Answers(t, writer, `{"n":1}`); got != c.want {
					t.Fatalf("got %s: %s", got, reason)
				}
			}
		})
	}
}

func TestMutualTLS(t *testing.T) {
	server, certificate, key := testserver.MutualTLS(t)
	dir, received := t.TempDir(), make(chan string, 3)
	file := testkit.WriteFile(t, dir, "cert.pem", certificate)
	address := serve(t, func(c net.Conn) {
		text, _ := io.ReadAll(tls.Server(c, server))
		received <- string(text)
	})
	for _, c := range []struct {
		options        map[string]string
		answer, stored string
	}{
		{map[string]string{"TLS": "true"}, "retry", ""},
		{map[string]string{"TLS": "true", "TLS_CA_FILE": file}, "retry", ""},
		{map[string]string{"TLS": "true", "TLS_CA_FILE": file, "TLS_CERT_FILE": file, "TLS_KEY_FILE": testkit.WriteFile(t, dir, "key.pem", key)}, "stored", "{}\n"},
	} {
		writer, err := nodetest.NewWriter(t, tcp.Node, address, c.options)
		testkit.Check(t, err)
		answer, reason := nodetest.Answers(t, writer, "{}")
		testkit.Equal(t, reason, []string{answer, <-received}, []string{c.answer, c.stored})
	}
}

func TestWithoutConfirmationOneConnectionServesUntilItEnds(t *testing.T) {
	received := make(chan string, 2)
	address := serve(t, func(c net.Conn) {
		text := make([]byte, len("n\n1\n2\n"))
		_, _ = io.ReadFull(c, text)
		_ = c.Close()
		received <- strings.ReplaceAll(string(text), "\r", "")
	})
	host, expectWarnings := testkit.WatchedHost(t, map[string]string{
		"TCP_HOST": "127.0.0.1", "TCP_PORT": address["PORT"], "TCP_CONFIRM": "none", "TCP_CODEC": "csv", "TCP_CSV_COLUMNS": "n",
	})
	writer, err := host.NewWriter(tcp.Node)
	testkit.Check(t, err)
	for _, numbers := range []string{"12", "34"} {
		for _, n := range numbers {
			nodetest.Answers(t, writer, `{"n":`+string(n)+`}`)
		}
		testkit.Equal(t, "one connection's text", <-received, "n\n"+numbers[:1]+"\n"+numbers[1:]+"\n")
	}
	expectWarnings("1", "the receiver has hung up")
}
