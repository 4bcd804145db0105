package relp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/relp"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, relp.Node) }

type options = map[string]string

const (
	open   = "1 open 30 relp_version=0\ncommands=syslog\n"
	opened = "1 rsp 61 200 OK\nrelp_version=0\nrelp_software=numastash\ncommands=syslog\n"
	bye    = "0 serverclose 0\n"
)

var sendersPort = regexp.MustCompile(`127\.0\.0\.1:\d+`)

// converse sends a text, and returns all the answers.
func converse(ctx context.Context, address, text string) (string, error) {
	connection, err := net.Dial("tcp", address)
	if err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })()
	go func() { _, _ = io.WriteString(connection, text) }() // then answers are missing
	answers, err := io.ReadAll(connection)
	return string(answers), errors.Join(err, connection.Close())
}

func TestItConforms(t *testing.T) {
	t.Parallel()
	conformance.Listener(t, func(*testing.T) conformance.Sender {
		return conformance.Sender{
			Command: testkit.Command("source relp", nil), IsAcknowledged: true,
			Send: func(ctx context.Context, address string, records []string) error {
				var text strings.Builder
				for i, record := range records {
					fmt.Fprintf(&text, "%d syslog %d %s\n", i+2, len(record), record)
				}
				answers, err := converse(ctx, address, fmt.Sprintf("%s%s%d close 0\n", open, &text, len(records)+2))
				if got := strings.Count(answers, " rsp 6 200 OK\n"); got != len(records) || !strings.HasSuffix(answers, " rsp 0\n"+bye) {
					return errors.Join(err, fmt.Errorf("%d messages are answered", got))
				}
				return err
			},
		}
	})
}

func TestSessions(t *testing.T) {
	const (
		end   = "9 close 0\n"
		ended = "9 rsp 0\n" + bye
		ok    = "2 rsp 6 200 OK\n"
	)
	for name, c := range map[string]struct {
		options               options
		sent, answers, events string
	}{
		"a line break is data": {nil, open + "2 syslog 3 a\nb\n" + end, opened + ok + ended, `{"message":"a\nb","host":"sender"}`},
		"an empty message":     {nil, open + "2 syslog 0\n" + end, opened + ok + ended, `{"message":"","host":"sender"}`},
		"a codec":              {options{"CODEC": "json"}, open + `2 syslog 18 {"host":"x","n":1}` + "\n" + end, opened + ok + ended, `{"host":"sender","n":1}`},
		"too long": {options{"MAX_FRAME_BYTES": "2"}, open + "2 syslog 3 abc\n" + end, opened + ok + ended,
			`{"message":"ab","failure":{"input":"sender","error":"an event is longer than the limit of 2 bytes (RELP_MAX_FRAME_BYTES)"},"tags":["_sourcefailure"],"host":"sender"}`},
		"a wrong length":     {nil, open + "2 syslog 1 a\n3 syslog 1 bc\n", opened + ok + bye, `{"message":"a","host":"sender"}`},
		"no open":            {nil, "1 syslog 1 a\n", bye, ""},
		"an unknown command": {nil, open + "2 starttls 0\n", opened + bye, ""},
		"plain syslog":       {nil, "<13>hello\n", bye, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source, address := testkit.Listen(t, relp.Node, c.options)
			answered := make(chan string, 1)
			go func() {
				answers, _ := converse(t.Context(), address, c.sent) // then answers are missing
				answered <- answers
			}()
			var events []string
			for len(answered) == 0 {
				batch, err := source.Read(t.Context(), 10, 10*time.Millisecond)
				testkit.Check(t, err)
				events = append(events, nodetest.Payloads(batch.Messages)...)
				batch.Ack()
			}
			testkit.Equal(t, "the answers", <-answered, c.answers)
			testkit.Equal(t, "the events", sendersPort.ReplaceAllString(strings.Join(events, " "), "sender"), c.events)
		})
	}
}

func TestAStopAnswersWhatWasRead(t *testing.T) {
	source, address := testkit.Listen(t, relp.Node, nil)
	answered := make(chan string)
	go func() {
		answers, _ := converse(t.Context(), address, open+"2 syslog 1 a\n") // then answers are missing
		answered <- answers
	}()
	batch, err := source.Read(t.Context(), 10, 20*time.Second)
	testkit.Check(t, err)
	source.Stop()
	time.Sleep(300 * time.Millisecond)
	batch.Ack()
	_, err = source.All()
	testkit.Check(t, err)
	testkit.Equal(t, "the answers", <-answered, opened+"2 rsp 6 200 OK\n"+bye)
}

func TestRealRsyslog(t *testing.T) {
	const count = 1000 // several of its windows
	for _, transport := range []string{"TCP", "TLS"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			rsyslog, settings, tls, subject := testserver.NewRsyslog(t), options{}, "", ""
			if transport == "TLS" {
				settings, subject = options{"TLS_CERT_FILE": rsyslog.CertFile, "TLS_KEY_FILE": rsyslog.KeyFile, "TLS_CA_FILE": rsyslog.CertFile}, `,"sslsubject":"CN=tests"`
				tls = fmt.Sprintf(`tls="on" tls.authMode="certvalid" tls.caCert=%q tls.myCert=%[1]q tls.myPrivKey=%q`, rsyslog.CertFile, rsyslog.KeyFile)
			}
			source, address := testkit.Listen(t, relp.Node, settings)
			_, _ = source.Take(1, time.Millisecond) // the first read starts it
			inlet := conformance.FreePort(t)
			rsyslog.Start(fmt.Sprintf(`module(load="imptcp") module(load="omrelp") input(type="imptcp" address="127.0.0.1" port=%q ruleset="relay")
				ruleset(name="relay") { action(type="omrelp" target="127.0.0.1" port=%q %s) }`, inlet, strings.TrimPrefix(address, "127.0.0.1:"), tls), "127.0.0.1:"+inlet)
			var lines strings.Builder
			for n := range count {
				fmt.Fprintf(&lines, "<156>2026-03-04T05:06:07Z web-1 shop[42]: café %d\n", n)
			}
			testkit.Check(t, testkit.SendText(t.Context(), "tcp", "127.0.0.1:"+inlet, lines.String()))
			for n, payload := range testkit.Received(t, source, count) {
				want := fmt.Sprintf(`{"message":"<156>2026-03-04T05:06:07Z web-1 shop[42]: café %d","host":"sender"%s}`, n, subject)
				if got := sendersPort.ReplaceAllString(payload, "sender"); got != want {
					t.Fatalf("got %s, want %s", got, want)
				}
			}
		})
	}
}
