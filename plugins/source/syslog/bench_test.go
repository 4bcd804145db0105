package syslog_test

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/plugins/source/syslog"
	"github.com/numastash/numastash/test/testkit"
)

func BenchmarkTCP(b *testing.B) {
	const count = 1000
	lines := []byte(strings.Repeat("<38>Mar  4 05:06:07 web-1 sshd[4242]: Accepted publickey for deploy from 192.0.2.17 port 51234 ssh2\n", count))
	source, address := testkit.Listen(b, syslog.Node, nil)
	connection, err := net.Dial("tcp", address)
	testkit.Check(b, err)
	for b.Loop() {
		_, err := connection.Write(lines)
		testkit.Check(b, err)
		for missing := count; missing > 0; {
			batch, err := source.Read(b.Context(), missing, time.Second)
			testkit.Check(b, err)
			missing -= len(batch.Messages)
			batch.Ack()
			batch.Recycle()
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*count), "ns/event")
}
