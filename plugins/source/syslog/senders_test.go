package syslog_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/plugins/source/syslog"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

type fields struct {
	Message, Logsource, Program, Pid, Msgid string
	Priority                                int
	StructuredData                          map[string]map[string]string `json:"structured_data"`
	Tags                                    []string
}

func fieldsOf(t *testing.T, payload string) (f fields) {
	testkit.Check(t, json.Unmarshal([]byte(payload), &f))
	return f
}

func TestRealRsyslog(t *testing.T) {
	const (
		rfc5424 = ` template="RSYSLOG_SyslogProtocol23Format"`
		tls     = `protocol="tcp" StreamDriver="gtls" StreamDriverMode="1" StreamDriverAuthMode="x509/certvalid"`
		count   = 200
	)
	for name, action := range map[string]string{
		"UDP":                     `protocol="udp"`,
		"UDP with RFC 5424":       `protocol="udp"` + rfc5424,
		"TCP with lines":          `protocol="tcp"`,
		"TCP with a precise time": `protocol="tcp" template="RSYSLOG_ForwardFormat"`,
		"TCP, counted":            `protocol="tcp" TCP_Framing="octet-counted"` + rfc5424,
		"TLS with lines":          tls,
		"TLS, counted":            tls + ` TCP_Framing="octet-counted"` + rfc5424,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rsyslog, options := testserver.NewRsyslog(t), map[string]string{}
			if strings.HasPrefix(name, "TLS") {
				options = map[string]string{"TLS_CERT_FILE": rsyslog.CertFile, "TLS_KEY_FILE": rsyslog.KeyFile, "TLS_CA_FILE": rsyslog.CertFile}
			}
			source, address := testkit.Listen(t, syslog.Node, options)
			_, _ = source.Take(1, time.Millisecond) // the first read starts it
			inlet := conformance.FreePort(t)
			rsyslog.Start(fmt.Sprintf(`module(load="imptcp") input(type="imptcp" address="127.0.0.1" port=%q ruleset="relay")
				ruleset(name="relay") { action(type="omfwd" target="127.0.0.1" port=%q %s) }`, inlet, strings.TrimPrefix(address, "127.0.0.1:"), action), "127.0.0.1:"+inlet)
			var lines strings.Builder
			for n := range count {
				fmt.Fprintf(&lines, "<156>1 2026-03-04T05:06:07Z web-1 shop 42 - - café %d\n", n)
			}
			testkit.Check(t, testkit.SendText(t.Context(), "tcp", "127.0.0.1:"+inlet, lines.String()))
			for n, payload := range testkit.Received(t, source, count) {
				got := fieldsOf(t, payload)
				testkit.Equal(t, payload, got, fields{Message: fmt.Sprint("café ", n), Logsource: "web-1", Program: "shop", Pid: "42", Priority: 156})
				if t.Failed() || !strings.Contains(payload, `"@timestamp":"2026-03-04T05:06:07.000Z"`) {
					t.Fatal(payload)
				}
			}
		})
	}
}

func TestRealLogger(t *testing.T) {
	if _, err := exec.LookPath("logger"); err != nil || runtime.GOOS != "linux" {
		t.Skip("util-linux's logger is not installed")
	}
	source, address := testkit.Listen(t, syslog.Node, nil)
	plain := fields{Message: "a b", Program: "shop", Pid: "42", Priority: 156}
	structured := plain
	structured.Msgid, structured.StructuredData = "ID7", map[string]map[string]string{"order@1": {"item": `a "b"`}}
	const rfc5424 = `--rfc5424=notq --msgid ID7 --sd-id order@1 --sd-param 'item="a \"b\""'`
	for options, want := range map[string]fields{
		"--udp --rfc3164": plain, "--tcp --rfc3164": plain, "--udp " + rfc5424: structured, "--tcp --octet-count " + rfc5424: structured,
	} {
		command := "logger -n 127.0.0.1 -P " + strings.TrimPrefix(address, "127.0.0.1:") + " -p local3.warning -t shop --id=42 " + options + " 'a b'"
		if output, err := exec.Command("sh", "-c", command).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		got := fieldsOf(t, testkit.Received(t, source, 1)[0])
		want.Logsource = got.Logsource
		testkit.Equal(t, options, got, want)
	}
}
