package gelf_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	graylog "github.com/Graylog2/go-gelf/gelf"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/gelf"
	"github.com/numastash/numastash/test/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, gelf.Node) }

type options = map[string]string

func TestItConforms(t *testing.T) {
	t.Parallel()
	conformance.Listener(t, func(*testing.T) conformance.Sender {
		return conformance.Sender{
			Command: testkit.Command("source gelf", options{"GELF_USE_TCP": "true", "GELF_USE_UDP": "false"}),
			Send: func(ctx context.Context, address string, records []string) error {
				return testkit.SendText(ctx, "tcp", address, `{"short_message":"`+strings.Join(records, "\"}\x00"+`{"short_message":"`)+"\"}\x00")
			},
		}
	})
}

func TestGraylogsWriterInChunks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var long strings.Builder
	for range 3000 {
		fmt.Fprintf(&long, "%x", random.Uint64())
	}
	source, address := testkit.Listen(t, gelf.Node, nil)
	writer, err := graylog.NewUDPWriter(address)
	testkit.Check(t, err)
	for _, writer.CompressionType = range []graylog.CompressType{graylog.CompressGzip, graylog.CompressZlib, graylog.CompressNone} {
		for _, text := range []string{"short", long.String()} {
			testkit.Check(t, writer.WriteMessage(&graylog.Message{
				Version: "1.1", Host: "web-1", Short: "title", Full: text, TimeUnix: 1772600767.123, Level: 6, Extra: map[string]any{"_user": "ann"},
			}))
			testkit.Equal(t, "the event", testkit.Received(t, source, 1)[0], `{"version":"1.1","host":"web-1","short_message":"title","level":6,"user":"ann",`+
				`"source_host":"127.0.0.1","@timestamp":"2026-03-04T05:06:07.123Z","message":"`+text+`"}`)
		}
	}
}

func TestGraylogsWriterOverTCP(t *testing.T) {
	source, address := testkit.Listen(t, gelf.Node, options{"USE_TCP": "true"})
	writer, err := graylog.NewTCPWriter(address)
	testkit.Check(t, err)
	testkit.Check(t, writer.WriteMessage(&graylog.Message{Version: "1.1", Host: "web-1", Short: "a\nb", TimeUnix: 1772600767}))
	testkit.Equal(t, "the event", testkit.Received(t, source, 1)[0],
		`{"version":"1.1","host":"web-1","source_host":"127.0.0.1","@timestamp":"2026-03-04T05:06:07.000Z","message":"a\nb"}`)
	testkit.Check(t, writer.Close())
}

func TestEvents(t *testing.T) {
	const sender = `"source_host":"127.0.0.1"`
	for name, c := range map[string]struct {
		options    options
		sent, want string
	}{
		"a short message":         {nil, `{"short_message":"a","full_message":""}`, `{"full_message":"",` + sender + `,"message":"a"}`},
		"two equal messages":      {nil, `{"short_message":"a","full_message":"a"}`, `{` + sender + `,"message":"a"}`},
		"additional fields win":   {nil, `{"_host":"b","host":"a","_":1,"__x":2}`, `{"host":"b","_":1,"_x":2,` + sender + `}`},
		"a time as Java writes":   {nil, `{"timestamp":1.772600767123E9}`, `{` + sender + `,"@timestamp":"2026-03-04T05:06:07.123Z"}`},
		"a time as Python writes": {nil, `{"timestamp":1772600767.1234558}`, `{` + sender + `,"@timestamp":"2026-03-04T05:06:07.123456Z"}`},
		"a time that is none":     {nil, `{"timestamp":1e400}`, `{"timestamp":1e400,` + sender + `}`},
		"nothing is renamed":      {options{"REMAP": "false", "STRIP_LEADING_UNDERSCORE": "false"}, "\n" + `{"short_message":"a","_b":1}`, `{"short_message":"a","_b":1,` + sender + `}`},
		"text is tagged":          {nil, `oops`, `{"message":"oops","tags":["_jsonparsefailure"],` + sender + `}`},
	} {
		for network, end := range (options{"udp": "", "tcp": "\x00\n"}) {
			t.Run(name+" over "+network, func(t *testing.T) {
				own := options{"USE_TCP": "true"}
				maps.Copy(own, c.options)
				source, address := testkit.Listen(t, gelf.Node, own)
				testkit.Check(t, testkit.SendText(t.Context(), network, address, c.sent+end))
				testkit.Equal(t, "events", testkit.Received(t, source, 1), []string{c.want})
			})
		}
	}
}

func TestEachProtocolMayHaveItsOwnPort(t *testing.T) {
	ports := options{"tcp": conformance.FreePort(t), "udp": conformance.FreePort(t)}
	source, _ := testkit.Listen(t, gelf.Node, options{"USE_TCP": "true", "PORT_TCP": ports["tcp"], "PORT_UDP": ports["udp"]})
	for network, port := range ports {
		testkit.Check(t, testkit.SendText(t.Context(), network, "127.0.0.1:"+port, "{}\x00"))
		testkit.Equal(t, network, testkit.Received(t, source, 1), []string{`{"source_host":"127.0.0.1"}`})
	}
}

func TestAMessageThatLacksAChunkIsCounted(t *testing.T) {
	t.Parallel()
	var dropped atomic.Int64
	port := conformance.FreePort(t)
	host := node.Host{
		Catalog: nodetest.Catalog(), Variables: config.NewVariables(options{"GELF_PORT": port}, nil),
		Metrics: func(node.Measured) node.Counters {
			return func(tally node.Tally) { dropped.Add(int64(tally.Dropped)) }
		},
	}
	feed, err := host.NewFeed(gelf.Node)
	testkit.Check(t, err)
	testkit.Check(t, feed.Start())
	_, _ = feed.Read(t.Context(), 1, time.Millisecond) // the first read starts the source
	testkit.Check(t, testkit.SendText(t.Context(), "udp", "127.0.0.1:"+port, "\x1e\x0f12345678\x00\x02{"))
	testkit.Await(t, "it has expired", func() bool { return dropped.Load() == 1 })
	testkit.Check(t, feed.Close())
}

func TestWrongSettings(t *testing.T) {
	for setting, want := range map[string]string{
		"GELF_USE_UDP=false": "or USE_TCP must be true", "GELF_CODEC=line": "always JSON", "GELF_TLS_CERT_FILE=a": "UDP has no TLS",
	} {
		name, value, _ := strings.Cut(setting, "=")
		host := node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(options{name: value}, nil)}
		if _, err := host.NewFeed(gelf.Node); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", setting, err)
		}
	}
}
