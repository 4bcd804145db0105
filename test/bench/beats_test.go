package bench

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"sync"
	"testing"
	"time"

	lumber "github.com/elastic/go-lumber/client/v2"

	"github.com/numastash/numastash/pkg/conformance"
)

// Filebeat's default bulk_max_size.
const beatsWindow = 2048

type recordingConn struct {
	net.Conn
	written bytes.Buffer
}

func (c *recordingConn) Write(p []byte) (int, error)      { return c.written.Write(p) }
func (c *recordingConn) SetWriteDeadline(time.Time) error { return nil }

// filebeatWindow returns the bytes of a compressed window, whose events have the fields that Filebeat adds.
func filebeatWindow(b *testing.B) []byte {
	var events []any
	for line := range bytes.Lines(syslogLines(beatsWindow)) {
		events = append(events, fmt.Appendf(nil, `{"@timestamp":"2026-03-04T05:06:07.%03dZ","@metadata":{"beat":"filebeat","type":"_doc","version":"8.17.0"},`+
			`"log":{"offset":%d,"file":{"path":"/var/log/syslog"}},"message":%q,"input":{"type":"filestream"},"ecs":{"version":"8.0.0"},"host":{"name":"web-1"},`+
			`"agent":{"ephemeral_id":"5f0c1a9e-7d42-4b6e-9a31-c2e8d4f7b615","id":"b3d9e2a4-61c8-4f05-8e7a-90d1f6c4a2b8","name":"web-1","type":"filebeat","version":"8.17.0"}}`,
			len(events)%1000, 120*len(events), bytes.TrimSpace(line)))
	}
	var recorder recordingConn
	client, err := lumber.NewWithConn(&recorder, lumber.CompressionLevel(3), lumber.JSONEncoder(func(event any) ([]byte, error) { return event.([]byte), nil }))
	check(b, err)
	check(b, client.Send(events))
	return recorder.written.Bytes()
}

// BenchmarkBeats gives the CPU time for one event from a shipper to a file, and the peak memory, with one shipper and with 1,000 at once.
func BenchmarkBeats(b *testing.B) {
	window := filebeatWindow(b)
	ours := server{"numastash", []string{"sh", "-c", `exec "$0" run "$1" --set source.BEATS_PORT=$PORT`, binary(b), absolute(b, "testdata/beats.yaml")}}
	for _, shippers := range []int{1, 1000} {
		b.Run(fmt.Sprint(shippers), func(b *testing.B) {
			windows, port := max(*events/beatsWindow/shippers, 1), conformance.FreePort(b)
			spent := ours.run(b, []string{"PORT=" + port}, func(string) {
				var connections []net.Conn
				for range shippers {
					connections = append(connections, dial(b, port))
				}
				var sending sync.WaitGroup
				for _, connection := range connections {
					sending.Go(func() {
						if err := ship(connection, window, windows); err != nil {
							b.Error(err)
						}
					})
				}
				sending.Wait()
			})
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(spent.peakMiB, "peak-MiB")
			b.ReportMetric(microseconds(spent.cpu, shippers*windows*beatsWindow), "µs")
		})
	}
}

// ship gives up as Filebeat does, after 30 seconds without an answer.
func ship(connection net.Conn, window []byte, count int) error {
	client, err := lumber.NewWithConn(connection, lumber.Timeout(30*time.Second))
	for ; count > 0 && err == nil; count-- {
		if _, err = connection.Write(window); err == nil {
			_, err = client.AwaitACK(beatsWindow)
		}
	}
	return errors.Join(err, connection.Close())
}
