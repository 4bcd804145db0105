package testserver

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/conformance"
)

//go:embed kafka.properties
var kafkaProperties string

// KafkaUser and KafkaPassword log in to a [KafkaBroker], by PLAIN and by SCRAM.
const (
	KafkaUser     = "ann"
	KafkaPassword = "hush-right"
)

// KafkaBroker is a real broker that one test has to itself. Its Brokers is a plain port beside the gate.
type KafkaBroker struct {
	*Kafka
	// The addresses for SASL over TLS, which is behind the gate, for SASL alone and for mutual TLS.
	SASLOverTLS, SASL, MutualTLS string
	// Issuer makes the tokens that the broker takes.
	Issuer *TokenIssuer

	dir     string
	process *exec.Cmd
}

// KafkaProgram returns one of Kafka's Java programs, or skips the test if they are not installed.
func KafkaProgram(ctx context.Context, tb testing.TB, args ...string) *exec.Cmd {
	tb.Helper()
	libs := os.Getenv("TEST_KAFKA_LIBS")
	if libs == "" {
		tb.Skip("TEST_KAFKA_LIBS is not set, so there is no real Kafka")
	}
	return exec.CommandContext(ctx, "java", append([]string{"-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", libs + "/*"}, args...)...)
}

// NewKafkaBroker starts a broker that shows the certificate, and trusts it in clients.
func NewKafkaBroker(tb testing.TB, certificatePEM, keyPEM string) *KafkaBroker {
	tb.Helper()
	loopback := func() string { return "127.0.0.1:" + conformance.FreePort(tb) }
	b := &KafkaBroker{Kafka: &Kafka{Brokers: loopback(), tb: tb}, SASL: loopback(), MutualTLS: loopback(), dir: tb.TempDir()}
	login := fmt.Sprintf("[name=%s,password=%s]", KafkaUser, KafkaPassword)
	format := KafkaProgram(tb.Context(), tb, "kafka.tools.StorageTool", "format", "-t", "numastash-test-cluster", "-c", b.path("properties"),
		"--add-scram", "SCRAM-SHA-256="+login, "--add-scram", "SCRAM-SHA-512="+login)
	b.Issuer = NewTokenIssuer(tb)
	secure, controller, gated := loopback(), loopback(), b.Listen(tb)
	b.SASLOverTLS = gated.Addr().String()
	go forward(gated, secure)

	listeners := fmt.Sprintf("PLAINTEXT://%s,SASL_PLAINTEXT://%s,SSL://%s,SASL_SSL://", b.Brokers, b.SASL, b.MutualTLS)
	lines := []string{
		kafkaProperties, "log.dirs=" + b.path("data"), "controller.quorum.voters=1@" + controller,
		"listeners=" + listeners + secure + ",CONTROLLER://" + controller, "advertised.listeners=" + listeners + b.SASLOverTLS,
		"ssl.keystore.type=PEM", "ssl.keystore.location=" + b.path("identity"), "ssl.truststore.type=PEM", "ssl.truststore.location=" + b.path("trusted"),
		"ssl.client.auth=required", "sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER", "connections.max.reauth.ms=3600000",
		"sasl.oauthbearer.jwks.endpoint.url=file://" + b.path("keys"), "sasl.oauthbearer.expected.audience=kafka", "sasl.oauthbearer.expected.issuer=tests",
	}
	const security = "org.apache.kafka.common.security."
	for _, listener := range []string{"listener.name.sasl_ssl.", "listener.name.sasl_plaintext."} {
		lines = append(lines,
			listener+"plain.sasl.jaas.config="+security+fmt.Sprintf("plain.PlainLoginModule required user_%s=%q;", KafkaUser, KafkaPassword),
			listener+"scram-sha-256.sasl.jaas.config="+security+"scram.ScramLoginModule required;",
			listener+"scram-sha-512.sasl.jaas.config="+security+"scram.ScramLoginModule required;",
			listener+"oauthbearer.sasl.jaas.config="+security+"oauthbearer.OAuthBearerLoginModule required;",
			listener+"oauthbearer.sasl.server.callback.handler.class="+security+"oauthbearer.OAuthBearerValidatorCallbackHandler")
	}
	for name, content := range map[string]string{
		"properties": strings.Join(lines, "\n"), "identity": keyPEM + certificatePEM, "trusted": certificatePEM, "keys": b.Issuer.KeySet(),
	} {
		b.check(os.WriteFile(b.path(name), []byte(content), 0o600))
	}
	if output, err := format.CombinedOutput(); err != nil {
		tb.Fatalf("Kafka's folder cannot be formatted: %v: %s", err, output)
	}
	tb.Cleanup(b.kill)
	b.Restart()
	return b
}

func (b *KafkaBroker) path(name string) string {
	return filepath.Join(b.dir, name)
}

func (b *KafkaBroker) kill() {
	if b.process != nil {
		_, _ = b.process.Process.Kill(), b.process.Wait()
	}
}

// Restart kills the broker, and starts it again on its data.
func (b *KafkaBroker) Restart() {
	b.tb.Helper()
	b.kill()
	log, err := os.Create(b.path("log"))
	b.check(err)
	defer func() { b.check(log.Close()) }()
	b.process = KafkaProgram(b.tb.Context(), b.tb,
		"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=file://"+b.path("keys"), "kafka.Kafka", b.path("properties"))
	b.process.Stdout, b.process.Stderr = log, log
	b.check(b.process.Start())
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		text, err := os.ReadFile(log.Name())
		b.check(err)
		if bytes.Contains(text, []byte("Kafka Server started")) {
			return
		}
		if bytes.Contains(text, []byte("Exiting Kafka")) || time.Now().After(deadline) {
			b.tb.Fatalf("Kafka does not start:\n%s", text[max(0, len(text)-6000):])
		}
	}
}

// behindGate returns other addresses for a real cluster's brokers. The brokers tell clients
// their own, so each answer has those replaced.
func (k *Kafka) behindGate(brokers []string) (gated []string) {
	var pairs []string
	listeners := map[string]net.Listener{}
	for _, broker := range brokers {
		listeners[broker] = k.Listen(k.tb)
		address := listeners[broker].Addr().String()
		gated, pairs = append(gated, address), append(pairs, k.onTheWire(broker), k.onTheWire(address))
	}
	replacer := strings.NewReplacer(pairs...)
	for broker, listener := range listeners {
		go forward(rewritingListener{listener, replacer}, broker)
	}
	return gated
}

func (k *Kafka) onTheWire(address string) string {
	port, isLoopback := strings.CutPrefix(address, "127.0.0.1:")
	number, err := strconv.ParseUint(port, 10, 16)
	if !isLoopback || err != nil {
		k.tb.Fatalf("TEST_KAFKA_BROKERS has %s, which is not 127.0.0.1:port", address)
	}
	return string(binary.BigEndian.AppendUint32([]byte("127.0.0.1"), uint32(number)))
}

type rewritingListener struct {
	net.Listener
	replacer *strings.Replacer
}

func (l rewritingListener) Accept() (net.Conn, error) {
	connection, err := l.Listener.Accept()
	return &rewritingConnection{Conn: connection, replacer: l.replacer}, err
}

// rewritingConnection holds each answer back until it is whole.
type rewritingConnection struct {
	net.Conn
	replacer *strings.Replacer
	pending  bytes.Buffer
}

func (c *rewritingConnection) Write(p []byte) (int, error) {
	c.pending.Write(p)
	for c.pending.Len() >= 4 {
		size := 4 + int(binary.BigEndian.Uint32(c.pending.Bytes()))
		if c.pending.Len() < size {
			break
		}
		if _, err := io.WriteString(c.Conn, c.replacer.Replace(string(c.pending.Next(size)))); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}
