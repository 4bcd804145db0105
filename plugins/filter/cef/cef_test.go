package cef_test

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/cef"
	"github.com/numastash/numastash/plugins/filter/chain"
	"github.com/numastash/numastash/plugins/filter/cipher"
	"github.com/numastash/numastash/plugins/filter/date"
)

type variables = map[string]string

const (
	header       = "CEF:0|V|P|1|7|n|3|"
	headerFields = `"version":0,"deviceVendor":"V","deviceProduct":"P","deviceVersion":"1","deviceEventClassId":"7","name":"n","severity":3`
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", cef.Node)
}

var extensions = []struct {
	in, want, reason string
	with             variables
}{
	{in: `msg=sent tok:ab= request=/q?a=1 spt=80`, want: `"msg":"sent tok:ab=","request":"/q?a=1","spt":80`},
	{in: ` a=x\=y\\ b=1\n2\r\|  c=p|q = r =s k\=v h.example/?a=1`, want: `"a":"x=y\\","b":"1\n2\r\\|","c":"p|q = r =s k=v h.example/?a=1"`},
	{in: `suser=CORP\nancy filePath=C:\tmp\report.txt`, want: `"suser":"CORP\\nancy","filePath":"C:\\tmp\\report.txt"`},
	{in: `suser=CORP\nancy`, want: `"suser":"CORP\\nancy"`},
	{in: `suser=CORP\\nancy msg=a\nb`, want: `"suser":"CORP\\nancy","msg":"a\nb"`},
	{in: `a=\\nas\new b=x\=y c=D:\`, want: `"a":"\\\\nas\\new","b":"x=y","c":"D:\\"`},
	{in: "a= x\tb=y\nz\r\n", want: `"a":" x","b":"y\nz"`},
	{in: `x-id=a ad.list[0]=b ad.Größe,(kB)=c`, want: `"x-id":"a","ad.list[0]":"b","ad.Größe,(kB)":"c"`},
	{in: `name=a severity=b tags=c syslog=d`, want: `"extension_name":"a","extension_severity":"b","extension_tags":"c","extension_syslog":"d"`},
	{in: `spt=1 spt=1 dpt=1 dpt=2 dpt=3`, want: `"spt":1,"dpt":[1,2,3]`},
	{in: `a=-1 b=1.10 c=True d=007 e=12e34 f=12345678901234567890 g=1.2.3`, want: `"a":-1,"b":1.10,"c":true,"d":"007","e":"12e34","f":"12345678901234567890","g":"1.2.3"`},
	{in: `in=9007199254740993 spt=080 cfp15=.5 dlat=1.10 suid=5`, want: `"in":9007199254740993,"spt":80,"cfp15":0.5,"dlat":1.10,"suid":"5"`},
	{in: `cs1=1 cn15=+1 cn15Label=1 cs16=1 cs01=1`, want: `"cs1":"1","cn15":1,"cn15Label":"1","cs16":1,"cs01":1`},
	{in: `dst=2001:0DB8:0:0:0:0:0:1 c6a1=::1 smac=00-0A-95-9D-68-16 dmac=000a.959d.6816`, want: `"dst":"2001:db8::1","c6a1":"::1","smac":"00:0a:95:9d:68:16","dmac":"00:0a:95:9d:68:16"`},
	{in: `spt=1.5 dpt=2`, want: `"spt":"1.5","dpt":2`, reason: "spt: is not an integer"},
	{in: `cfp1=NaN`, want: `"cfp1":"NaN"`, reason: "not a number"},
	{in: `src=192.0.2.256`, want: `"src":"192.0.2.256"`, reason: "not an IP address"},
	{in: `amac=0:a:9:9:6:1:0:a:9:9:6:1`, want: `"amac":"0:a:9:9:6:1:0:a:9:9:6:1"`, reason: "not a MAC"},
	{in: `cs1= a=`, want: `"cs1":"","a":""`, reason: "cs1: is empty", with: variables{"CEF_ACCEPT_EMPTY_EXTENSIONS": "false"}},
	{in: `cs1= spt=  a=`, want: `"cs1":null,"spt":null,"a":null`},

	{in: `rt=1772600767123 end=1772600767 start=0`, want: `"rt":"2026-03-04T05:06:07.123Z","end":"2026-03-04T05:06:07.000Z","start":"1970-01-01T00:00:00.000Z"`},
	{in: `rt=Mar 04 2026 05:06:07.123 CET end=March 4 2026 05:06:07 GMT+09:00`, want: `"rt":"2026-03-04T04:06:07.123Z","end":"2026-03-03T20:06:07.000Z"`},
	{in: `rt=Dec 31 23:59:50 end=Jan  1 00:00:05.5`, want: `"rt":"2026-12-31T23:59:50.000Z","end":"2027-01-01T00:00:05.500Z"`},
	{in: `rt=2026-03-04T05:06:07+01:00`, want: `"rt":"2026-03-04T04:06:07.000Z"`},
	{in: `rt=may 04 2026 05:06:07`, want: `"rt":"2026-05-04T05:06:07.000Z"`},
	{in: `rt=mai. 04 2026 05:06:07 end=févr. 04 2026 05:06:07`, want: `"rt":"2026-05-04T05:06:07.000Z","end":"2026-02-04T05:06:07.000Z"`, with: variables{"CEF_LOCALE": "fr-FR"}},
	{in: `rt=3월 04 2026 05:06:07`, want: `"rt":"2026-03-03T20:06:07.000Z"`, with: variables{"CEF_LOCALE": "ko", "CEF_TIMEZONE": "Asia/Seoul"}},
	{
		in:   `rt=Mar 04 2026 12:00:00 art=Mar 04 2026 12:00:00 mrt=Mar 04 2026 12:00:00 dtz=Asia/Seoul atz=+01:00`,
		want: `"rt":"2026-03-04T03:00:00.000Z","art":"2026-03-04T11:00:00.000Z","mrt":"2026-03-04T12:00:00.000Z","dtz":"Asia/Seoul","atz":"+01:00"`,
	},
	{in: `rt=mai. 04 2026 05:06:07`, want: `"rt":"mai. 04 2026 05:06:07"`, reason: "rt: is not a time"},
	{in: `rt=20260304 end=20260304050607 start=-1`, want: `"rt":"20260304","end":"20260304050607","start":"-1"`, reason: "rt: is not a time"},
	{in: `rt=Feb 30 2026 05:06:07`, want: `"rt":"Feb 30 2026 05:06:07"`, reason: "no day 2026-02-30"},
}

func TestExtensions(t *testing.T) {
	for _, c := range extensions {
		with := variables{"NUMASTASH_NOW": "2027-01-01T00:00:10Z"}
		maps.Copy(with, c.with)
		out := nodetest.Map(t, nodetest.Mapper(t, cef.Node, with), header+c.in)[0]
		want := "{" + headerFields + "," + c.want + "}"
		if c.reason != "" {
			want = "{" + headerFields + "," + c.want + `,"tags":["_cefparsefailure"]}`
		}
		if string(out.Payload) != want || !strings.Contains(out.Reason(), c.reason) {
			t.Errorf("%s\n got %s %s\nwant %s %s", c.in, out.Payload, out.Metadata, want, c.reason)
		}
	}
}

func TestPrefixes(t *testing.T) {
	mapper := nodetest.Mapper(t, cef.Node, nil)
	for in, syslog := range map[string]string{
		"\uFEFF" + header + "\r\n": "",
		`"` + header + `"`:         "",
		"CEF: 0|V|P|1|7|n|3|":      "",
		"<134>" + header:           `"syslog":"<134>",`,
		"fw1 CEF: " + header:       `"syslog":"fw1 CEF:",`,
		"<134>1 2026-03-04T05:06:07Z fw1 - - - - \uFEFF" + header: `"syslog":"<134>1 2026-03-04T05:06:07Z fw1 - - - -",`,
	} {
		if got := nodetest.Map(t, mapper, in)[0].Payload; string(got) != "{"+syslog+headerFields+"}" {
			t.Errorf("%q gives %s", in, got)
		}
	}
}

func TestWhatIsNotOneEventStaysAsItIs(t *testing.T) {
	mapper := nodetest.Mapper(t, cef.Node, nil)
	for in, reason := range map[string]string{
		"CEF:":                      "no CEF header",
		"CEF:x|V|P|1|7|n|3|":        "no CEF header",
		"CEF:0|V|P|1|7|n|1":         "no | follows its severity",
		`CEF:0|V\`:                  "no | follows its deviceVendor",
		header + "words":            "not key=value",
		"CEF:0|V|P|1|7|a|b|3|spt=1": "not key=value",
		header + "a=1\n" + header:   "split the lines",
		"title\r" + header:          "split the lines",
	} {
		out := nodetest.Map(t, mapper, in)[0]
		if want := `{"message":` + string(event.AppendQuoted(nil, in)) + `,"tags":["_cefparsefailure"]}`; string(out.Payload) != want || !strings.Contains(out.Reason(), reason) {
			t.Errorf("%q gives %s %s", in, out.Payload, out.Metadata)
		}
	}
}

func TestCipherLetsNoPlainValueThrough(t *testing.T) {
	for _, options := range []string{"{}", "{invalid_message_field: bad}", "{tag_on_failure: [_cefparsefailure, other]}"} {
		mapper := nodetest.Mapper(t, chain.Node, variables{"CHAIN_STEPS": `
- cef: ` + options + `
- date: {match: [when, ISO8601]}
- cipher: {mode: encrypt, source: suser, key: "` + strings.Repeat("A", 43) + `="}`}, cef.Node, date.Node, cipher.Node)
		for _, line := range []string{header + "suser=alice", header + "suser=alice spt=x", "CEF:0|cut suser=alice"} {
			out := nodetest.Map(t, mapper, `{"when":"never","message":"`+line+`"}`)[0]
			if strings.Contains(string(out.Payload)+string(out.Metadata), "alice") {
				t.Errorf("%s gives %s %s", options, out.Payload, out.Metadata)
			}
		}
	}
}

// FuzzLine checks that any text gives valid JSON, and that any value comes back from its escaped form.
func FuzzLine(f *testing.F) {
	for _, c := range extensions {
		f.Add("fw1 " + header + c.in)
	}
	mappers := []*node.Mapper{nodetest.Mapper(f, cef.Node, nil), nodetest.Mapper(f, cef.Node, variables{"CEF_SCHEMA_TEXT": typicalSchema})}
	oneLine, inHeader := strings.NewReplacer("\n", " ", "\r", " "), strings.NewReplacer(`\`, `\\`, `|`, `\|`)
	inValue := strings.NewReplacer(`\`, `\\`, `=`, `\=`, "\n", `\n`, "\r", `\r`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, mapper := range mappers {
			out := nodetest.Map(t, mapper, "x"+text)
			if len(out) != 1 || !json.Valid(out[0].Payload) || strings.HasPrefix(out[0].Reason(), "cef: panic") {
				t.Fatalf("got %q", nodetest.Payloads(out))
			}
		}
		var got struct{ Name, Msg, Act string }
		out := nodetest.Map(t, mappers[0], "CEF:0|V|P|1|7|"+inHeader.Replace(oneLine.Replace(text))+"|3|msg="+inValue.Replace(text)+". act=x")[0]
		want := event.ValidText(text)
		if err := json.Unmarshal(out.Payload, &got); err != nil || got.Name != oneLine.Replace(want) || got.Msg != want+"." || got.Act != "x" {
			t.Errorf("got %s", out.Payload)
		}
	})
}

const typicalSchema = `{"type": "record", "name": "hit", "fields": [{"name": "name", "type": "string"}, {"name": "severity", "type": "int"},
	{"name": "rt", "type": ["null", {"type": "long", "logicalType": "timestamp-millis"}]}, {"name": "src", "type": ["null", "string"]},
	{"name": "dpt", "type": ["null", "int"]}, {"name": "cnt", "type": "int", "default": 1}]}`
