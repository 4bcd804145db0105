package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/conformance"
)

func syslogLines(count int) []byte {
	r, at := rand.New(rand.NewPCG(1, 2)), time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
	var lines []byte
	for range count {
		at = at.Add(time.Duration(r.IntN(100)) * time.Millisecond)
		text := fmt.Sprintf(pick(r, "Accepted publickey for deploy from 10.1.2.3 port %d ssh2: ED25519 SHA256:uZ0l3Qm1sW9v6yTqkP4hXc2bN8dJf5aRg7eL0oIxVw",
			"pam_unix(cron:session): session opened for user backup(uid=%d) by (uid=0)", `level=warn msg="slow request" route=/catalog/items took=%dms`), r.IntN(65536))
		lines = fmt.Appendf(lines, "<%d>%s web-%d %s[%d]: %s\n", r.IntN(192), at.Format(time.Stamp), r.IntN(40), pick(r, "sshd", "CRON", "shop"), 1+r.IntN(30000), text)
	}
	return lines
}

// checkSyslog makes sure that each tool has parsed each message into JSON.
func checkSyslog(b *testing.B, output []byte, count int) {
	for line := range bytes.Lines(output) {
		var event struct{ Message, Logsource, Program string }
		check(b, json.Unmarshal(line, &event))
		if !strings.HasPrefix(event.Logsource, "web-") || event.Program == "" || event.Message == "" || strings.Contains(event.Message, "web-") {
			b.Fatalf("it wrote %s", line)
		}
		count--
	}
	if count != 0 {
		b.Fatalf("it wrote %d lines too many", -count)
	}
}

func syslogServer(b *testing.B) server {
	return server{"numastash", []string{"sh", "-c", `exec "$0" run "$1" --set source.SYSLOG_PORT=$PORT`, binary(b), absolute(b, "testdata/syslog.yaml")}}
}

// BenchmarkSyslog gives the CPU time for one message from a TCP connection to a line of JSON in a file.
func BenchmarkSyslog(b *testing.B) {
	lines := syslogLines(*events)
	compareServers(b, syslogServer(b), serverPeers(b, "syslog"), func(s server) cost {
		port := conformance.FreePort(b)
		return s.run(b, []string{"PORT=" + port}, func(dir string) {
			connection := dial(b, port)
			_, err := connection.Write(lines)
			check(b, err)
			checkSyslog(b, awaitLines(b, dir, *events), *events)
			check(b, connection.Close())
		})
	})
}

// BenchmarkConnections gives the peak memory while 1,000 connections all send as fast as they can.
func BenchmarkConnections(b *testing.B) {
	const count, each = 1000, 2000
	lines, port := syslogLines(each), conformance.FreePort(b)
	spent := syslogServer(b).run(b, []string{"PORT=" + port}, func(dir string) {
		var connections []net.Conn
		for range count {
			connections = append(connections, dial(b, port))
		}
		var sending sync.WaitGroup
		for _, connection := range connections {
			sending.Go(func() { _, _ = connection.Write(lines) }) // a failure shows as missing lines
		}
		sending.Wait()
		checkSyslog(b, awaitLines(b, dir, count*each), count*each)
		for _, connection := range connections {
			check(b, connection.Close())
		}
	})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(spent.peakMiB, "peak-MiB")
	b.ReportMetric(microseconds(spent.cpu, count*each), "µs")
}
