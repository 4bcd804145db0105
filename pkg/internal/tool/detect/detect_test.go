package detect_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/tool/detect"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins"
)

// describe gives the codec, the parser, how many records fit, and the time.
func describe(t *testing.T, log string) string {
	t.Helper()
	f, err := detect.Log(t.Context(), node.Host{Catalog: plugins.Catalog(), Variables: config.NewVariables(nil, nil)}, strings.NewReader(log))
	if err != nil {
		return err.Error()
	}
	var words []string
	if f.Codec != nil {
		words = append(words, f.Codec[0].Value)
	}
	words = append(words, f.Parser.Filter, fmt.Sprintf("%d/%d", f.Fits, f.Records))
	if f.Time != nil && f.Time.IsAmbiguous {
		words = append(words, f.Time.Field, "ambiguous")
	} else if f.Time != nil {
		words = append(words, f.Time.Field, strings.Join(f.Time.Formats, "|"))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func TestLogs(t *testing.T) {
	const access = `192.0.2.1 - - [02/Mar/2026:09:14:03 +0000] "GET / HTTP/1.1" 200 5` + "\n"
	for _, c := range [][2]string{
		{access + access + "stray\n", "grok 2/3 timestamp dd/MMM/yyyy:HH:mm:ss Z"},
		{access + "stray\n", "0/2"},
		{strings.Repeat(access, 20_000), "grok 15887/15887 timestamp dd/MMM/yyyy:HH:mm:ss Z"},
		{"2026/03/02 09:14:03 [error] 7#7: no file\n", "grok 1/1 timestamp yyyy/MM/dd HH:mm:ss"},
		{"2026-03-02 09:14:03,120 ERROR failed\njava.io.IOException: gone\n\tat a.B.c(B.java:1)\n2026-03-02 09:14:04,000 INFO up\n", "multiline grok 2/2 timestamp ISO8601"},
		{"2026-03-02 09:14:03.120 [main] INFO  a.B - up\n", "grok 1/1 timestamp ISO8601"},
		{"03/04/2026 09:14:03 up\n", "grok 1/1 timestamp ambiguous"},
		{"03/04/2026 09:14:03 up\n03/14/2026 09:14:03 up\n", "grok 2/2 timestamp MM/dd/yyyy HH:mm:ss"},
		{"Mar  4 05:06:07 web-1 sshd[42]: Accepted\n", "syslog 1/1 @timestamp ISO8601"},
		{"2026-03-04T05:06:07+01:00 web-1 sshd[42]: Accepted\n", "syslog 1/1 @timestamp ISO8601"},
		{`ts=1772600767 level=info msg="it is up"`, "kv 1/1 ts UNIX"},
		{`[{"response_time":12,"created_at":1772600767000},` + "\n" + `{"response_time":3,"created_at":1772600768000}]`, "json 2/2 created_at UNIX_MS"},
		{`{"log":"up\n","stream":"stdout","time":"2026-03-04T05:06:07.1Z"}`, "cri 1/1 @timestamp ISO8601"},
		{"<134>Mar  4 05:06:07 fw1 CEF:0|A|B|1|2|C|3|rt=1772600767000", "cef 1/1 @timestamp ISO8601"},
		{"\uFEFFid;date\r\n1;2026-03-04\r\n\r\n2;2026-03-05\r\n", "csv 2/2 date ISO8601"},
		{"1\n2\n3\n", "0/3"},
		{"some words\nand, then, more\nof them\n", "0/3"},
		{"\n\n", "it has no lines"},
	} {
		if got := describe(t, c[0]); got != c[1] {
			t.Errorf("%.200q gives %s, want %s", c[0], got, c[1])
		}
	}
}

func TestABuiltInPatternIsFoundByItsOwnLines(t *testing.T) {
	for file, names := range map[string][]string{
		"web":     {"NGINX_ACCESS", "HTTPD_COMMONLOG", "HTTPD_ERRORLOG"},
		"aws":     {"S3_ACCESS_LOG", "ALB_ACCESS_LOG", "ELB_ACCESS_LOG", "CLOUDFRONT_ACCESS_LOG"},
		"haproxy": {"HAPROXYHTTP", "HAPROXYTCP"},
		"squid":   {"SQUID3"},
		"zeek":    {"BRO_HTTP", "BRO_DNS", "BRO_CONN", "BRO_FILES"},
	} {
		var patterns map[string]struct{ Takes []string }
		text, _ := os.ReadFile("../../../lang/grok/testdata/lines/" + file + ".yaml")
		if err := yaml.Unmarshal(text, &patterns); err != nil {
			t.Fatal(err)
		}
		for _, name := range names {
			if found, _ := detect.FindParser(patterns[name].Takes); found.Pattern != "^%{"+name+"}" {
				t.Errorf("the %d lines of %s give %v", len(patterns[name].Takes), name, found)
			}
		}
	}
}
