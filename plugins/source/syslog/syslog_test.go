package syslog_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/syslog"
	"github.com/numastash/numastash/test/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, syslog.Node) }

func counted(message string) string {
	return fmt.Sprintf("%d %s", len(message), message)
}

func TestItConforms(t *testing.T) {
	for name, frame := range map[string]func(string) string{"lines": func(message string) string { return message + "\n" }, "counted": counted} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			conformance.Listener(t, func(*testing.T) conformance.Sender {
				return conformance.Sender{
					Command: testkit.Command("source syslog", map[string]string{"SYSLOG_PROTOCOL": "tcp"}),
					Send: func(ctx context.Context, address string, records []string) error {
						var text strings.Builder
						for _, record := range records {
							text.WriteString(frame("<13>Mar  4 05:06:07 h p: " + record))
						}
						return testkit.SendText(ctx, "tcp", address, text.String())
					},
				}
			})
		})
	}
}

func TestFraming(t *testing.T) {
	for name, c := range map[string]struct {
		sent string
		want []string
	}{
		"both on one connection":           {"<1>a\r\n" + counted("<1>b\nc") + counted("<1>d\n") + "\n<1>e\x00<1>f", []string{"a", "b\nc", "d", "e", "f"}},
		"a line that starts with a number": {"3 apples\n<1>a\n", []string{"3 apples_grokparsefailure_sysloginput", "a"}},
		"too long, counted":                {counted("<1>3456789012345") + counted("<1>a"), []string{"<1>3456789_sourcefailure", "a"}},
		"too long, a line":                 {"<1>3456789012345\x00<1>a\n", []string{"<1>3456789_sourcefailure", "a"}},
		"cut short":                        {"9 <1>a", []string{"<1>a_sourcefailure"}},
		"a count without end":              {"999999999 <1>a", []string{"<1>a_sourcefailure"}},
	} {
		t.Run(name, func(t *testing.T) {
			source, address := testkit.Listen(t, syslog.Node, map[string]string{"MAX_FRAME_BYTES": "10", "PROTOCOL": "tcp"})
			testkit.Check(t, testkit.SendText(t.Context(), "tcp", address, c.sent))
			source.Stop()
			messages, err := source.All()
			testkit.Check(t, err)
			testkit.Equal(t, "events", nodetest.Texts(messages), c.want)
		})
	}
}

func TestFields(t *testing.T) {
	const notice = `"priority":13,"facility":1,"severity":5,`
	for name, c := range map[string]struct {
		options    map[string]string
		sent, want string
	}{
		"no syslog": {nil, "hello", `{"message":"hello",` + notice + `"facility_label":"user-level","severity_label":"Notice","host":"127.0.0.1","tags":["_grokparsefailure_sysloginput"]}`},
		"ECS": {
			map[string]string{"ECS_COMPATIBILITY": "v8", "USE_LABELS": "false"}, "<13>Mar  4 05:06:07 web p: a",
			`{"message":"a","event":{"original":"<13>Mar  4 05:06:07 web p: a"},"host":{"hostname":"web","ip":"127.0.0.1"},"process":{"name":"p"},` +
				`"log":{"syslog":{"priority":13,"facility":{"code":1},"severity":{"code":5}}},"@timestamp":"2026-03-04T05:06:07.000Z","service":{"type":"system"}}`,
		},
		"a pattern of one's own": {
			map[string]string{"GROK_PATTERN": `<%{INT:priority}>%{INT:n:int}/%{SYSLOGTIMESTAMP:timestamp}/%{GREEDYDATA:message}`, "USE_LABELS": "false"}, "<9>7/Mar  4 05:06:07/a",
			`{"message":"a","priority":9,"n":7,"timestamp":"Mar  4 05:06:07","facility":1,"severity":1,"@timestamp":"2026-03-04T05:06:07.000Z","host":"127.0.0.1"}`,
		},
		"a codec comes first": {
			map[string]string{"CODEC": "json", "SYSLOG_FIELD": "line", "USE_LABELS": "false"}, `{"line":"<13>a","n":1}`, `{"line":"a","n":1,` + notice + `"host":"127.0.0.1"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			source, address := testkit.Listen(t, syslog.Node, c.options)
			for _, network := range []string{"udp", "tcp"} {
				testkit.Check(t, testkit.SendText(t.Context(), network, address, c.sent))
				testkit.Equal(t, network, testkit.Received(t, source, 1)[0], c.want)
			}
		})
	}
}
