package studio

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
)

func TestALineIsCutAtItsCaptures(t *testing.T) {
	f := serve(t, web(t))
	for _, c := range []struct{ library, pattern, line, want string }{
		{"", `%{INT:n} (?<pair>%{WORD:key}=\w+)`, "é 12 a=b!", "outside(é )n(12)matched( )key(a)pair(=b)outside(!)"},
		{"", `^%{WORD:verb} %{INT:n} ms`, "GET 12 s", "verb(GET)matched( )n(12)matched( )rest(s) wants ms"},
		{"", `^%{WORD:verb} %{INT:n}`, "GET", "verb(GET)rest() wants  "},
		{"", `^%{IP}`, "none", "rest(none) wants %{IP}"},
		{"", `a(?=(?<next>bc))`, "abc", "matched(a)outside(bc)"},
		{"steps/1", `%{STATUS:s}`, "2004", "s(200)outside(4)"},
		{"/ecs", `%{SYSLOGPROG}`, "sshd", "[process][name](sshd)outside()"},
	} {
		line := ask[[]lineView](f, "grok/match", workbench{Library: c.library, Pattern: c.pattern, Lines: []string{c.line}})[0]
		var got strings.Builder
		for _, p := range line.Pieces {
			fmt.Fprintf(&got, "%s(%s)", cmp.Or(p.Field, p.Kind), p.Text)
		}
		if !line.Matches {
			got.WriteString(" wants " + line.Wanted)
		}
		if got.String() != c.want {
			t.Errorf("%s on %q gives %q, want %q", c.pattern, c.line, got.String(), c.want)
		}
	}
}
