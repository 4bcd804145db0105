package beats_test

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
	"testing"
	"time"

	lumber "github.com/elastic/go-lumber/client/v2"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/beats"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, beats.Node) }

type options = map[string]string

// newClient sends each text as it is, and compresses as Filebeat does.
func newClient(t testing.TB, connection net.Conn) *lumber.Client {
	asItIs := lumber.JSONEncoder(func(text any) ([]byte, error) { return []byte(text.(string)), nil })
	client, err := lumber.NewWithConn(connection, asItIs, lumber.CompressionLevel(3), lumber.Timeout(20*time.Second))
	testkit.Check(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func dial(t testing.TB, address string) net.Conn {
	connection, err := net.Dial("tcp", address)
	testkit.Check(t, err)
	return connection
}

func TestItConforms(t *testing.T) {
	t.Parallel()
	for _, level := range []int{0, 3} {
		t.Run(fmt.Sprint("compression level ", level), func(t *testing.T) {
			t.Parallel()
			conformance.Listener(t, func(*testing.T) conformance.Sender {
				return conformance.Sender{
					Command: testkit.Command("source beats", nil), IsAcknowledged: true,
					Send: func(ctx context.Context, address string, records []string) error {
						client, err := lumber.SyncDial(address, lumber.CompressionLevel(level), lumber.Timeout(30*time.Second))
						if err != nil {
							return err
						}
						defer context.AfterFunc(ctx, func() { _ = client.Close() })()
						var events []any
						for _, record := range records {
							events = append(events, options{"message": record})
						}
						_, err = client.Send(events)
						return errors.Join(err, client.Close())
					},
				}
			})
		})
	}
}

var sendersPort = regexp.MustCompile(`127\.0\.0\.1:\d+`)

func TestEvents(t *testing.T) {
	const (
		fromFilebeat = `{"@timestamp":"2026-03-04T05:06:07.123Z","@metadata":{"beat":"filebeat","ip_address":"forged"},"message":"a","tags":["web"]}`
		sender       = ` {"ip_address":"127.0.0.1"}`
	)
	for name, c := range map[string]struct {
		options    options
		sent, want string
	}{
		"a line of Filebeat": {nil, fromFilebeat,
			`{"@timestamp":"2026-03-04T05:06:07.123Z","message":"a","tags":["web","beats_input_codec_plain_applied"]} {"beat":"filebeat","ip_address":"127.0.0.1"}`},
		"ECS": {options{"ECS_COMPATIBILITY": "v8"}, `{"message":"a","event":{"dataset":"d"}}`,
			`{"message":"a","event":{"dataset":"d","original":"a"},"tags":["beats_input_codec_plain_applied"]} {"input":{"beats":{"host":{"ip":"127.0.0.1"}}}}`},
		"a metric":                {nil, `{"cpu":0.50}`, `{"cpu":0.50,"tags":["beats_input_raw_event"]}` + sender},
		"a forwarder's line":      {nil, `{"line":"a"}`, `{"message":"a","tags":["beats_input_codec_plain_applied"]}` + sender},
		"no tag":                  {options{"INCLUDE_CODEC_TAG": "false"}, `{"message":"a"}`, `{"message":"a"}` + sender},
		"nothing is added":        {options{"ENRICH": "none", "ECS_COMPATIBILITY": "v8"}, "{\"message\":\n\"a\",\"@metadata\":{\"n\":1}}", `{"message":"a"} {"n":1}`},
		"options read @metadata":  {options{"ENRICH": "none", "ADD_FIELD": `{by: "%{[@metadata][beat]}"}`}, `{"@metadata":{"beat":"x"}}`, `{"by":"x"} {"beat":"x"}`},
		"raw is the JSON as sent": {options{"CODEC": "raw"}, fromFilebeat, fromFilebeat + " "},
		"JSON in the message": {options{"CODEC": "json"}, `{"message":"{\"n\":1,\"host\":{\"ip\":\"::1\"},\"k\":\"app\"}","host":{"name":"h"},"k":"beat","@metadata":{"beat":"x"}}`,
			`{"n":1,"host":{"ip":"::1","name":"h"},"k":"beat","tags":["beats_input_codec_json_applied"]} {"beat":"x","ip_address":"127.0.0.1"}`},
		"a message that is no JSON": {options{"CODEC": "json", "ENRICH": "none"}, `{"message":"oops","tags":["web"]}`, `{"message":"oops","tags":["_jsonparsefailure","web"]} failed`},
		"a message without a value": {options{"CODEC": "json", "ENRICH": "none"}, `{"message":"[]","n":1}`, `{"message":"[]","n":1} `},
		"a frame that is no JSON":   {nil, `{"a":`, `{"message":"{\"a\":","tags":["_jsonparsefailure"]} failed`},
		"a frame that is too long": {options{"MAX_FRAME_BYTES": "5"}, `{"a":12345}`,
			`{"message":"{\"a\":","failure":{"input":"sender","error":"an event is longer than the limit of 5 bytes (BEATS_MAX_FRAME_BYTES)"},"tags":["_sourcefailure"]} failed`},
		"Filebeat's longest line": {options{"ENRICH": "none"}, `{"message":"` + strings.Repeat("x", 10<<20) + `"}`, `{"message":"` + strings.Repeat("x", 10<<20) + `"} `},
	} {
		t.Run(name, func(t *testing.T) {
			source, address := testkit.Listen(t, beats.Node, c.options)
			client := newClient(t, dial(t, address))
			go func() { _ = client.Send([]any{c.sent}) }() // then no event comes
			messages, err := source.Take(1, 20*time.Second)
			testkit.Check(t, err)
			metadata := string(messages[0].Metadata)
			if messages[0].Reason() != "" {
				metadata = "failed"
			}
			testkit.Equal(t, "the event", sendersPort.ReplaceAllString(string(messages[0].Payload), "sender")+" "+metadata, c.want)
			_, err = client.AwaitACK(1)
			testkit.Check(t, err)
		})
	}
}

func TestAShipperIsKeptWaitingAndMaySendAhead(t *testing.T) {
	t.Parallel()
	source, address := testkit.Listen(t, beats.Node, options{"CLIENT_INACTIVITY_TIMEOUT": "1"})
	client := newClient(t, dial(t, address))
	testkit.Check(t, errors.Join(client.Send([]any{"{}", "{}"}), client.Send([]any{"{}"})))
	var batches []node.Batch
	for range 2 {
		batch, err := source.Read(t.Context(), 10, 20*time.Second)
		testkit.Check(t, err)
		batches = append(batches, batch)
	}
	for _, want := range []uint32{0, 2, 1} {
		got, err := client.ReceiveACK()
		testkit.Check(t, err)
		testkit.Equal(t, "the acknowledgement", got, want)
		if len(batches) > 0 {
			batches[0].Ack()
			batches = batches[1:]
		}
	}
	if _, err := client.ReceiveACK(); !errors.Is(err, io.EOF) {
		t.Errorf("the idle connection gives %v", err)
	}
}

func TestABatchThatUnpacksToTooMuchIsAcknowledgedInPart(t *testing.T) {
	source, address := testkit.Listen(t, beats.Node, options{"MAX_UNPACKED_BYTES": "30"})
	client := newClient(t, dial(t, address))
	testkit.Check(t, client.Send([]any{"{}", "{}", "{}", "{}"}))
	testkit.Received(t, source, 2)
	if got, err := client.ReceiveACK(); got != 2 || err != nil {
		t.Errorf("it acknowledges %d, %v", got, err)
	}
	if _, err := client.ReceiveACK(); err == nil {
		t.Error("the connection is still open")
	}
}

func TestShippersThatStallWithinAWindowHoldUpNoOther(t *testing.T) {
	source, address := testkit.Listen(t, beats.Node, nil)
	for range 200 {
		stalled := dial(t, address)
		t.Cleanup(func() { _ = stalled.Close() })
		_, err := io.WriteString(stalled, "2W\x00\x00\x00\x012C")
		testkit.Check(t, err)
	}
	_, _ = source.Take(1, 50*time.Millisecond) // the first read starts the source
	testkit.Check(t, newClient(t, dial(t, address)).Send([]any{"{}"}))
	testkit.Received(t, source, 1)
}

func TestAStopAcknowledgesWhatWasRead(t *testing.T) {
	source, address := testkit.Listen(t, beats.Node, nil)
	client := newClient(t, dial(t, address))
	testkit.Check(t, client.Send([]any{"{}"}))
	batch, err := source.Read(t.Context(), 10, 20*time.Second)
	testkit.Check(t, err)
	source.Stop()
	time.Sleep(300 * time.Millisecond)
	batch.Ack()
	_, err = client.AwaitACK(1)
	testkit.Check(t, errors.Join(err, source.Close()))
}

func TestTheSendersCertificateIsMetadata(t *testing.T) {
	trusted, certificate, key := testserver.MutualTLS(t)
	dir := t.TempDir()
	file := testkit.WriteFile(t, dir, "cert.pem", certificate)
	source, address := testkit.Listen(t, beats.Node, options{
		"TLS_CERT_FILE": file, "TLS_CA_FILE": file, "TLS_KEY_FILE": testkit.WriteFile(t, dir, "key.pem", key), "TLS_CLIENT_AUTH": "optional", "ENRICH": "all",
	})
	_, _ = source.Take(1, time.Millisecond) // the first read starts the source
	for want, certificates := range map[string][]tls.Certificate{"verified CN=tests TLSv1.3": trusted.Certificates, "unverified  ": nil} {
		client := newClient(t, tls.Client(dial(t, address), &tls.Config{RootCAs: trusted.ClientCAs, Certificates: certificates, ServerName: "127.0.0.1"}))
		testkit.Check(t, client.Send([]any{`{"@metadata":{"tls_peer":{"subject":"forged"}}}`}))
		messages, err := source.Take(1, 20*time.Second)
		var metadata struct {
			Peer options `json:"tls_peer"`
		}
		testkit.Check(t, errors.Join(err, json.Unmarshal(messages[0].Metadata, &metadata)))
		testkit.Equal(t, "the peer", metadata.Peer["status"]+" "+metadata.Peer["subject"]+" "+metadata.Peer["protocol"], want)
	}
}

func TestALineOfASampleIsAShippersMessage(t *testing.T) {
	host := node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(nil, nil)}
	feed, err := host.NewSampleFeed(beats.Node, node.Sample{Items: []string{"a"}})
	testkit.Check(t, err)
	batch, err := feed.Read(t.Context(), 1, 20*time.Second)
	testkit.Check(t, errors.Join(err, feed.Close()))
	testkit.Equal(t, "events", nodetest.Payloads(batch.Messages), []string{`{"message":"a","tags":["beats_input_codec_plain_applied"]}`})
}

func TestWrongSettings(t *testing.T) {
	for setting, want := range map[string]string{
		"BEATS_CODEC=multiline": "have the shipper join", "BEATS_CHARSET=latin1": "shippers send UTF-8", "BEATS_ENRICH=more": `not "more"`,
	} {
		name, value, _ := strings.Cut(setting, "=")
		host := node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(options{name: value}, nil)}
		if _, err := host.NewFeed(beats.Node); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", setting, err)
		}
	}
}
