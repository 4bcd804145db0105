package cef_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testkit/codectest"
)

const (
	header = `CEF:0|V\|W|P|1|100|N|7|`
	legacy = `"cefVersion":"0","deviceVendor":"V|W","deviceProduct":"P","deviceVersion":"1","deviceEventClassId":"100","name":"N","severity":"7"`
	ecs    = `"cef":{"version":"0","name":"N"},"observer":{"vendor":"V|W","product":"P","version":"1"},"event":{"code":"100","severity":"7"}`
	useECS = "CEF_ECS_COMPATIBILITY=v8 "
)

var cases = []struct{ settings, input, want string }{
	{"", header + "\r\n\n<13>host " + header, `{` + legacy + `} {"syslog":"<13>host",` + legacy + `}`},
	{"", header + `msg=a\=b c cs15Label=x sourcePort=1 spt=2 rt=soon name=own tags=t ad.x[0]=`,
		`{` + legacy + `,"message":"a=b c","deviceCustomString15Label":"x","sourcePort":"2","deviceReceiptTime":"soon","extension_name":"own","extension_tags":"t","ad.x[0]":""}`},
	{useECS, header + "source=own src=::1 rt=", `{` + ecs + `,"extension_source":"own","source":{"ip":"::1"}}`},
	{useECS + "CEF_DEVICE=host", header + "dvc=::1 dvchost=h", `{` + ecs + `,"host":{"ip":"::1","name":"h"}}`},
	{useECS + "CEF_DEFAULT_TIMEZONE=Europe/Paris CEF_LOCALE=fr-FR", header + "rt=mars 04 2026 06:06:07", `{` + ecs + `,"@timestamp":"2026-03-04T05:06:07.000Z"}`},
	{useECS, header + "rt=soon\nno CEF\n" + header + "msg=\xe9", header + "rt=soon_cefparsefailure no CEF_cefparsefailure " + header + "msg=\xe9_cefparsefailure"},
	{"CEF_RAW_DATA_FIELD=raw", header + "raw=x", `{` + legacy + `,"extension_raw":"x","raw":"CEF:0|V\\|W|P|1|100|N|7|raw=x"}`},
}

func TestEvents(t *testing.T) {
	for _, c := range cases {
		testkit.Equal(t, c.input, codectest.Records(codectest.Configured(t, "CODEC=cef "+c.settings), c.input, true), c.want)
	}
}

func TestNoKnownKeyIsInTheWayOfAnother(t *testing.T) {
	line := header
	for row := range strings.Lines(testkit.ReadFile(t, "names.txt")) {
		line += strings.ReplaceAll(strings.Fields(row)[0], "#", "1") + "=1772600767000 "
	}
	for _, settings := range []string{"", useECS, useECS + "CEF_DEVICE=host"} {
		if got := codectest.Records(codectest.Configured(t, "CODEC=cef "+settings), line, false); !json.Valid([]byte(got)) || strings.Contains(got, "extension_") {
			t.Errorf("with %q: %s", settings, got)
		}
	}
}

func FuzzALineIsJSONOrTagged(f *testing.F) {
	for _, c := range cases {
		f.Add(c.input)
	}
	decoder := codectest.Configured(f, "CODEC=cef "+useECS)
	f.Fuzz(func(t *testing.T, input string) {
		_ = decoder.Decode(strings.NewReader(input), func(r codec.Record) error { // it may not be text
			if r.Failure == "" && !json.Valid(r.Data) {
				t.Errorf("got %s", r.Data)
			}
			return nil
		})
	})
}
