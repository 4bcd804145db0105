package event_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
)

const fields = `{"a":{"b":1.10,"0":"key"},"a.b":"dot","l":["x",[2,3],{"k":true}],"n":null,"s":"p/q","odd":"x]"}`

func TestReferences(t *testing.T) {
	e := load(t, fields)
	for text, want := range map[string]string{
		"s": "p/q", "[s]": "p/q", "[a][b]": "1.10", "a.b": "dot", "[a][0]": "key", "[l][0]": "x", "[l][-1][k]": "true", "[l][1]": "[2,3]",
		"[[s]]": "p/q", "[[a][b]]": "1.10", "[[l][-1]][k]": "true", "[l][[-1][k]]": "true",
		"[l][3]": "", "[l][-4]": "", "[l][k]": "", "[s][0]": "", "[none][x]": "", "[@timestamp]": "2026-03-05T00:06:07.000Z",
	} {
		if got := e.Get(ref(t, text)).Text(); got != want {
			t.Errorf("%s is %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{"", "[]", "[a", "a]", "a[b]", "[a]b", "[[a]", "[a]]", "[a]][[b]", "[[]]", "[[a]b]", "[a] [b]", strings.Repeat("[a]", 257)} {
		if _, err := event.ParseRef(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	if joined := ref(t, "a").Join(ref(t, "[b][0]")); !joined.Equal(ref(t, "[a][b][0]")) || joined.Equal(ref(t, "[a][b]")) {
		t.Errorf("joined to %s", joined)
	}
}

func TestTemplates(t *testing.T) {
	for _, c := range []struct{ payload, template, rendered, resolved string }{
		{fields, "100% {plain} %{open", "100% {plain} %{open", "100% {plain} %{open"},
		{fields, "<%{s}|%{[a][b]}> %{open", "<p/q|1.10> %{open", "<p%2Fq|1.10> %{open"},
		{fields, "%{l}", `x,2,3,{"k":true}`, url.PathEscape(`x,2,3,{"k":true}`)},
		{fields, "%{s} %{none} %{n}", "p/q %{none} %{n}", ""},
		{fields, "%{+YYYY.MM.dd}/%{+HH}", "2026.03.05/00", "2026.03.05/00"},
		{`{"@timestamp":"1970-01-02T01:00:00+01:00"}`, "%{+yyyy-MM-dd HH} %{+%s}", "1970-01-02 00 86400", "1970-01-02 00 86400"},
		{`{"@timestamp":"2027-01-01T02:03:04Z"}`, "%{{uuuu-MM-dd'T'HH xxx}} %{{YYYY-'W'ww}} %{{'u'}}}", "2027-01-01T02 +00:00 2026-W53 u}", "2027-01-01T02 +00:00 2026-W53 u}"},
		{fields, "%{{TIME_NOW}}", "1970-01-01T00:00:05.000Z", "1970-01-01T00:00:05.000Z"},
		{`{"@timestamp":"soon"}`, "%{+yyyy}", "%{+yyyy}", ""},
		{"text", "%{message}", "text", "text"},
	} {
		template, err := event.ParseTemplate(c.template)
		if err != nil {
			t.Fatal(err)
		}
		e := load(t, c.payload)
		e.UseClock(func() time.Time { return time.Unix(5, 0) })
		if got := template.Render(e); got != c.rendered {
			t.Errorf("%s renders as %q, want %q", c.template, got, c.rendered)
		}
		if got, err := template.Resolve(e, url.PathEscape); got != c.resolved || (err != nil) != (c.resolved == "") {
			t.Errorf("%s resolves to %q, %v; want %q", c.template, got, err, c.resolved)
		}
	}
	for _, text := range []string{"%{}", "%{[a}", "%{{yyyy[-MM]}}", "%{{Q}}"} {
		if _, err := event.ParseTemplate(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestReferenceTemplates(t *testing.T) {
	for text, want := range map[string]string{"[a][b]": "a b", "[by][%{[l][0]}]": "by x", "f_%{odd}": "f_x]", "[%{[no][such]}][%{odd}]": "%{[no][such]} x]"} {
		var template event.RefTemplate
		if err := template.UnmarshalText([]byte(text)); err != nil {
			t.Fatal(err)
		}
		if field, err := template.Ref(load(t, fields)); strings.Join(field.Keys(), " ") != want || (err != nil) != (want == "") {
			t.Errorf("%s names %s, %v", text, field, err)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add("a %{[l][-1]} %{+yyyy.MM} %{none} %{", fields)
	f.Fuzz(func(t *testing.T, text, payload string) {
		template, err := event.ParseTemplate(text)
		e := event.New(event.DefaultLimits)
		if err != nil || e.Reset(&event.Message{Payload: []byte(payload)}) != nil {
			return
		}
		rendered := template.Render(e)
		if resolved, err := template.Resolve(e, nil); err == nil && resolved != rendered || string(e.Message().Payload) != payload {
			t.Errorf("%q renders as %q and resolves to %q", text, rendered, resolved)
		}
	})
}
