package dns_test

import (
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	wire "github.com/miekg/dns"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/dns"
	"github.com/numastash/numastash/test/testkit"
)

// standIn has the records that TestDnsmasq gives that server. It never replies for lame.test, and only by TCP for long.test.
type standIn struct {
	address   string
	isDown    atomic.Bool
	questions atomic.Int32
}

var records = map[string][]string{
	"web.test.":               {"web.test. A 192.0.2.1"},
	"long.test.":              {"long.test. A 192.0.2.2"},
	"www.test.":               {"www.test. CNAME web.test.", "web.test. A 192.0.2.1"},
	"six.test.":               {"six.test. AAAA 2001:db8::6"},
	"xn--bcher-kva.test.":     {"xn--bcher-kva.test. A 192.0.2.3"},
	"1.2.0.192.in-addr.arpa.": {"1.2.0.192.in-addr.arpa. PTR web.test."},
	"3.2.0.192.in-addr.arpa.": {"3.2.0.192.in-addr.arpa. PTR xn--bcher-kva.test."},
}

func (s *standIn) ServeDNS(w wire.ResponseWriter, request *wire.Msg) {
	s.questions.Add(1)
	name, reply := request.Question[0].Name, new(wire.Msg).SetReply(request)
	switch {
	case s.isDown.Load() || name == "lame.test.":
		return
	case name == "long.test." && w.LocalAddr().Network() == "udp":
		reply.Truncated = true
	case records[name] == nil:
		reply.Rcode = wire.RcodeNameError
	default:
		for _, text := range records[name] {
			record, _ := wire.NewRR(text)
			reply.Answer = append(reply.Answer, record)
		}
	}
	_ = w.WriteMsg(reply)
}

// listen returns both sockets of one port.
func listen(t *testing.T) (net.Listener, net.PacketConn) {
	for {
		stream, err := net.Listen("tcp", "127.0.0.1:0")
		testkit.Check(t, err)
		t.Cleanup(func() { _ = stream.Close() })
		if packets, err := net.ListenPacket("udp", stream.Addr().String()); err == nil {
			t.Cleanup(func() { _ = packets.Close() })
			return stream, packets
		}
	}
}

func newStandIn(t *testing.T) *standIn {
	stream, packets := listen(t)
	s := &standIn{address: stream.Addr().String()}
	go func() { _ = wire.ActivateAndServe(stream, nil, s) }()
	go func() { _ = wire.ActivateAndServe(nil, packets, s) }()
	return s
}

func variables(nameserver string, more map[string]string) map[string]string {
	all := map[string]string{"DNS_NAMESERVER": nameserver, "DNS_RESOLVE": "name", "DNS_REVERSE": "ip", "DNS_ACTION": "replace"}
	maps.Copy(all, more)
	return all
}

func checkLookUps(t *testing.T, address string) {
	mapper := nodetest.Mapper(t, dns.Node, variables("{address: '"+address+"', search: test}", map[string]string{"DNS_ADD_FIELD": "{ok: y}"}))
	for in, want := range map[string]string{
		`{"name":"WEB.test","ip":["192.0.2.1"]}`: `{"name":"192.0.2.1","ip":["web.test"],"ok":"y"}`,
		`{"name":"www"}`:                         `{"name":"192.0.2.1","ok":"y"}`,
		`{"name":"long.test."}`:                  `{"name":"192.0.2.2","ok":"y"}`,
		`{"name":"six.test"}`:                    `{"name":"2001:db8::6","ok":"y"}`,
		`{"name":"bücher.test"}`:                 `{"name":"192.0.2.3","ok":"y"}`,
		`{"name":"192.0.2.9"}`:                   `{"name":"192.0.2.9","ok":"y"}`,
		`{"ip":"::ffff:192.0.2.3"}`:              `{"ip":"bücher.test","ok":"y"}`,
		`{"name":"lame.test"}`:                   `{"name":"lame.test","tags":["_dnstimeout"]}`,
		`{"name":"no.test","ip":"192.0.2.1"}`:    "",
		`{"name":"elsewhere.invalid"}`:           "",
		`{"name":"a..b"}`:                        "",
		`{"name":"a b"}`:                         "",
		`{"name":""}`:                            "",
		`{"name":["web.test","www.test"]}`:       "",
		`{"ip":"192.0.2.9"}`:                     "",
		`{"ip":"web.test"}`:                      "",
	} {
		if want == "" {
			want = in
		}
		if got := nodetest.Map(t, mapper, in)[0]; string(got.Payload) != want {
			t.Errorf("%s gives %s %s", in, got.Payload, got.Reason())
		}
	}
}

func TestLookUps(t *testing.T) {
	t.Parallel()
	checkLookUps(t, newStandIn(t).address)
}

func TestDnsmasq(t *testing.T) {
	program := os.Getenv("TEST_DNSMASQ")
	if program == "" {
		t.Skip("it needs dnsmasq: make test-services")
	}
	port := conformance.FreePort(t)
	server := exec.Command(program, "--keep-in-foreground", "--conf-file=/dev/null", "--pid-file=", "--no-resolv", "--no-hosts", "--bind-interfaces",
		"--listen-address=127.0.0.1", "--port="+port, "--local=/test/", "--server=/lame.test/"+strings.Replace(newStandIn(t).address, ":", "#", 1),
		"--host-record=web.test,192.0.2.1", "--host-record=long.test,192.0.2.2", "--host-record=six.test,2001:db8::6",
		"--host-record=xn--bcher-kva.test,192.0.2.3", "--cname=www.test,web.test")
	testkit.Check(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	checkLookUps(t, "127.0.0.1:"+port) // which waits for it to start
}

func TestCachesSaveQuestions(t *testing.T) {
	server := newStandIn(t)
	mapper := nodetest.Mapper(t, dns.Node, variables(server.address, map[string]string{"DNS_HIT_CACHE_SIZE": "9", "DNS_FAILED_CACHE_SIZE": "9", "DNS_TIMEOUT": "9"}))
	nodetest.Map(t, mapper, `{"ip":"192.0.2.9"}`)
	nodetest.Map(t, mapper, slices.Repeat([]string{`{"ip":"192.0.2.1"}`, `{"ip":"192.0.2.9"}`}, 100)...)
	if got := server.questions.Load(); got != 2 {
		t.Errorf("%d questions", got)
	}
}

func TestEventsWaitOutAnOutage(t *testing.T) {
	t.Parallel()
	dead, server := newStandIn(t), newStandIn(t)
	dead.isDown.Store(true)
	server.isDown.Store(true)
	time.AfterFunc(time.Second, func() { server.isDown.Store(false) })
	mapper := nodetest.Mapper(t, dns.Node, variables("["+dead.address+", "+server.address+"]", map[string]string{"DNS_TIMEOUT": "0.1", "DNS_ACTION": "append"}))
	if got := nodetest.Map(t, mapper, `{"name":"web.test"}`)[0].Payload; string(got) != `{"name":["web.test","192.0.2.1"]}` {
		t.Errorf("got %s", got)
	}
	impatient := nodetest.Mapper(t, dns.Node, variables(dead.address, map[string]string{"DNS_TIMEOUT": "10ms", "DNS_OUTAGE_TIMEOUT": "50ms"}))
	if got := nodetest.Map(t, impatient, `{"name":"web.test"}`)[0]; !slices.Contains(got.Tags, "_dnsfailure") {
		t.Errorf("got %s", got.Payload)
	}
}

func TestAHostsFileComesFirst(t *testing.T) {
	path := filepath.Join(t.TempDir(), "hosts")
	testkit.Check(t, os.WriteFile(path, []byte("\uFEFF192.0.2.7\tPrinter web.test # old\r\n192.0.2.8 web.test\r\n"), 0o600))
	mapper := nodetest.Mapper(t, dns.Node, variables(newStandIn(t).address, map[string]string{"DNS_HOSTSFILE": path}))
	if got := nodetest.Map(t, mapper, `{"name":"web.test","ip":"192.0.2.7"}`)[0].Payload; string(got) != `{"name":"192.0.2.7","ip":"Printer"}` {
		t.Errorf("got %s", got)
	}
}

func TestWrongServersAreRefused(t *testing.T) {
	for nameserver, want := range map[string]string{"[]": "no server", "{search: test}": "no server", "{host: a}": "host", "a:b:c": "too many colons"} {
		host := node.Host{Variables: config.NewVariables(variables(nameserver, nil), nil)}
		if _, err := host.NewMapper(dns.Node); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", nameserver, err)
		}
	}
}
