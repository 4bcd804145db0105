package syslog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/sink/syslog"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, syslog.Node) }

func TestItConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		receiver := testserver.NewLineReceiver(t)
		return conformance.Destination{
			Command: testkit.Command("sink syslog", map[string]string{"SYSLOG_HOST": "127.0.0.1", "SYSLOG_PORT": receiver.Port, "SYSLOG_SEVERITY": "%{level}"}),
			Outage:  receiver, Unacceptable: []byte(`{"level":"loud"}`),
			Stored: func() (records []string) {
				for _, line := range receiver.Lines() {
					_, record, _ := strings.Cut(line, "numastash: ")
					records = append(records, record)
				}
				return records
			},
		}
	})
}

type options = map[string]string

func TestMessages(t *testing.T) {
	const bsd, iso = "Mar  4 05:06:07 ", "1 2026-03-04T05:06:07.000Z "
	for name, c := range map[string]struct {
		options     options
		event, want string
	}{
		"the defaults":            {nil, `{"host":"web","message":"a\nb\n"}`, "<13>" + bsd + `web numastash: a\nb`},
		"no message, and no host": {nil, `{"host":{"ip":"::1"}}`, "<13>" + bsd + `- numastash: {"host":{"ip":"::1"}}`},
		"names in any case":       {options{"FACILITY": "Local3", "SEVERITY": "%{level}", "PROCID": "%{pid}"}, `{"level":"WARN","pid":7,"message":"a"}`, "<156>" + bsd + "- numastash[7]: a"},
		"a priority comes first":  {options{"PRIORITY": "%{priority}", "SEVERITY": "debug", "MESSAGE": "n=%{n}"}, `{"priority":0,"n":1}`, "<0>" + bsd + "- numastash: n=1"},
		"a codec":                 {options{"CODEC": "json", "RFC": "rfc5424"}, `{"message":"a"}`, "<13>" + iso + `- numastash - - - {"message":"a"}`},
		"values stay in their fields": {
			options{"RFC": "rfc5424", "APPNAME": "%{x}", "MSGID": "%{x}", "STRUCTURED_DATA": `[a@1 b="%{x}"]`}, `{"x":"\"] \n<0>","message":"a"}`,
			"<13>" + iso + `- "]__<0> - "]__<0> [a@1 b="\"\] \n<0>"] a`,
		},
		"counted": {options{"FRAMING": "octet-counting"}, `{"message":"é"}`, "35 <13>" + bsd + "- numastash: é"},
	} {
		t.Run(name, func(t *testing.T) {
			receiver := testserver.NewLineReceiver(t)
			writer, err := nodetest.NewWriter(t, syslog.Node, options{"HOST": "127.0.0.1", "PORT": receiver.Port}, c.options)
			testkit.Check(t, err)
			_, reason := nodetest.Answers(t, writer, c.event)
			testkit.Equal(t, reason, receiver.Lines(), []string{c.want})
		})
	}
}

func TestWrongSettings(t *testing.T) {
	for want, wrong := range map[string]options{
		`SYSLOG_FACILITY: "local8"`: {"FACILITY": "local8"}, `SYSLOG_PRIORITY: "192"`: {"PRIORITY": "192"}, "needs RFC=rfc5424": {"MSGID": "a"},
		"must be elements": {"RFC": "rfc5424", "STRUCTURED_DATA": "%{sd}"}, "needs PROTOCOL=ssl-tcp": {"TLS_CA_FILE": "a"},
		"is not used with udp": {"PROTOCOL": "udp", "CONFIRM": "close"}, "beside CODEC": {"CODEC": "json", "MESSAGE": "a"},
	} {
		if _, err := nodetest.NewWriter(t, syslog.Node, options{"HOST": "127.0.0.1", "PORT": "514"}, wrong); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gave %v", wrong, err)
		}
	}
}

func TestRealRsyslogReadsEachFormAndOutlivesARestart(t *testing.T) {
	for name, own := range map[string]options{
		"TCP":          {},
		"TCP, counted": {"FRAMING": "octet-counting", "RFC": "rfc5424"},
		"TLS":          {"PROTOCOL": "ssl-tcp", "RFC": "rfc5424"},
		"UDP":          {"PROTOCOL": "udp"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rsyslog, port, driver := testserver.NewRsyslog(t), conformance.FreePort(t), ""
			if name == "TLS" {
				own["TLS_CA_FILE"], own["TLS_CERT_FILE"], own["TLS_KEY_FILE"] = rsyslog.CertFile, rsyslog.CertFile, rsyslog.KeyFile
				driver = `StreamDriver.Name="gtls" StreamDriver.Mode="1" StreamDriver.AuthMode="x509/certvalid"`
			}
			file := filepath.Join(rsyslog.Dir, "received")
			configuration := fmt.Sprintf(`module(load="imtcp" %s) module(load="imudp")
				input(type="imudp" address="127.0.0.1" port=%q ruleset="keep") input(type="imtcp" address="127.0.0.1" port=%[2]q ruleset="keep")
				template(name="parts" type="string" string="%%pri-text%%|%%timereported:::date-rfc3164%%|%%hostname%%|%%app-name%%|%%procid%%|%%$.text%%\n")
				ruleset(name="keep") { set $.text = ltrim($msg); action(type="omfile" file=%q template="parts") }`, driver, port, file)
			writer, err := nodetest.NewWriter(t, syslog.Node, options{"HOST": "127.0.0.1", "PORT": port, "FACILITY": "local3", "SEVERITY": "error", "PROCID": "7"}, own)
			testkit.Check(t, err)
			var want strings.Builder
			for round := range 2 {
				stop := rsyslog.Start(configuration, "127.0.0.1:"+port)
				for n := range 50 {
					answer, reason := nodetest.Answers(t, writer, fmt.Sprintf(`{"host":"web-1","message":"café %d %d"}`, round, n))
					testkit.Equal(t, reason, answer, "stored")
					fmt.Fprintf(&want, "local3.err|Mar  4 05:06:07|web-1|numastash|7|café %d %d\n", round, n)
				}
				testkit.Await(t, "rsyslog has written all", func() bool {
					text, _ := os.ReadFile(file)
					return strings.Count(string(text), "\n") == 50*(round+1)
				})
				stop()
				if answers, _ := nodetest.Answers(t, writer, "a", "b"); answers != "retry retry" {
					t.Errorf("while it is down the answers are %s", answers)
				}
			}
			testkit.Equal(t, "the file", testkit.ReadFile(t, file), want.String())
		})
	}
}
