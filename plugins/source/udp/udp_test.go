package udp_test

import (
	"errors"
	"io"
	"net"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/udp"
	"github.com/numastash/numastash/test/testkit"
)

func TestEvents(t *testing.T) {
	long := strings.Repeat("x", 9000)
	for name, c := range map[string]struct {
		options    map[string]string
		sent, want []string
	}{
		"a datagram is one message": {nil, []string{"", "a\nb", long}, []string{`{"message":"a\nb","host":"127.0.0.1"}`, `{"message":"` + long + `","host":"127.0.0.1"}`}},
		"ECS":                       {map[string]string{"ECS_COMPATIBILITY": "v8"}, []string{"a"}, []string{`{"message":"a","event":{"original":"a"},"host":{"ip":"127.0.0.1"}}`}},
		"JSON, and a field for the sender": {map[string]string{"CODEC": "json", "SOURCE_IP_FIELDNAME": "from"}, []string{`{"n":1}`, "{"}, []string{
			`{"n":1,"from":"127.0.0.1"}`, `{"message":"{","tags":["_jsonparsefailure"],"from":"127.0.0.1"}`,
		}},
		"another charset":    {map[string]string{"CHARSET": "ISO-8859-1"}, []string{"caf\xe9"}, []string{`{"message":"café","host":"127.0.0.1"}`}},
		"bytes that are not": {nil, []string{"caf\xe9"}, []string{`{"message":"caf\\xE9","host":"127.0.0.1","tags":["_charsetfailure"]}`}},
	} {
		t.Run(name, func(t *testing.T) {
			source, address := testkit.Listen(t, udp.Node, c.options)
			for _, datagram := range c.sent {
				testkit.Check(t, testkit.SendText(t.Context(), "udp", address, datagram))
			}
			testkit.Equal(t, "events", testkit.Received(t, source, len(c.want)), c.want)
		})
	}
}

// flood is a source that was sent more than it has room for, while its pipeline stood still.
type flood struct {
	*node.Feed
	t        *testing.T
	received int
	dropped  atomic.Int64
}

const sent = 20_000

func newFlood(t *testing.T) *flood {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux counts a socket's drops")
	}
	f, port := &flood{t: t}, conformance.FreePort(t)
	host := node.Host{
		Catalog:   nodetest.Catalog(),
		Variables: config.NewVariables(map[string]string{"UDP_PORT": port, "UDP_QUEUE_BYTES": "131072", "UDP_RECEIVE_BUFFER_BYTES": "65536"}, nil),
		Metrics: func(node.Measured) node.Counters {
			return func(tally node.Tally) { f.dropped.Add(int64(tally.Dropped)) }
		},
	}
	var err error
	f.Feed, err = host.NewFeed(udp.Node)
	testkit.Check(t, err)
	testkit.Check(t, f.Start())
	f.read()
	connection, err := net.Dial("udp", "127.0.0.1:"+port)
	testkit.Check(t, err)
	for n := range sent {
		_, err := connection.Write([]byte(strconv.Itoa(n)))
		testkit.Check(t, err)
	}
	return f
}

func (f *flood) read() (hasEnded bool) {
	batch, err := f.Read(f.t.Context(), 500, 100*time.Millisecond)
	if errors.Is(err, io.EOF) {
		return true
	}
	testkit.Check(f.t, err)
	batch.Ack()
	f.received += len(batch.Messages)
	return false
}

func TestEachDatagramArrivesOrIsCounted(t *testing.T) {
	f := newFlood(t)
	testkit.Await(t, "all are received or counted", func() bool { return !f.read() && f.received+int(f.dropped.Load()) == sent })
	if f.dropped.Load() == 0 {
		t.Error("nothing was dropped while the pipeline stood still")
	}
	testkit.Check(t, f.Close())
}

func TestAStopDeliversWhatTheSystemStillHolds(t *testing.T) {
	f := newFlood(t)
	f.Stop()
	time.Sleep(500 * time.Millisecond) // longer than a quiet socket is read
	testkit.Await(t, "the source ends", f.read)
	testkit.Check(t, f.Close())
	testkit.Equal(t, "received or counted", f.received+int(f.dropped.Load()), sent)
}
