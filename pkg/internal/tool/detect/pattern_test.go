package detect_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/internal/tool/detect"
	"github.com/numastash/numastash/pkg/lang/grok"
)

func TestSuggestedPatterns(t *testing.T) {
	for lines, want := range map[string]string{
		`192.0.2.1 - - [02/Mar/2026:09:14:03 +0000] "GET / HTTP/1.1" 503 12`:         `^%{HTTPD_COMMONLOG}`,
		"192.0.2.1 GET /a?b=1 took 0.5 s\n2001:db8::1 PUT /c took 12 s":              `^%{IP:ip} %{WORD:word} %{URIPATHPARAM:path} took %{NUMBER:number:float} s`,
		"user=ann status=200\nuser=b.c status=404":                                   `^user=%{USERNAME:user} status=%{INT:status:int}`,
		"Mar  2 09:14:03 web-1 sshd[12]: bye\nMar 12 09:14:04 db cron[7]: (root) x":  `^%{SYSLOGTIMESTAMP:timestamp} %{USERNAME:name} %{WORD:word}\[%{INT:number:int}\]: %{GREEDYDATA:rest}`,
		"2026-03-02 09:14:03 INFO  started\n2026-03-02 09:14:04 ERROR no space left": `^\[?%{TIMESTAMP_ISO8601:timestamp}\]? +\[?%{LOGLEVEL:level} *\]?:? +%{GREEDYDATA:message}`,
		"a|1|x y\nb|2|z": `^%{WORD:word}\|%{INT:number:int}\|%{WORD:word2}%{GREEDYDATA:rest}`,
	} {
		if got := detect.SuggestPattern(strings.Split(lines, "\n")); got != want {
			t.Errorf("for\n%s\nit is %s\nwant  %s", lines, got, want)
		}
	}
}

func TestASuggestedPatternMatchesItsLines(t *testing.T) {
	words := []string{"a", "b=", "12", "1.5", "-", " ", "  ", "é", "%{", "%", "{", "[", `"`, `\`, "\t", "192.0.2.1", ":", "/x", "INFO", "#", "09:14:03"}
	random, library := rand.New(rand.NewPCG(3, 4)), grok.Builtin(grok.Backtracking, grok.Legacy)
	for range 15 {
		lines := make([]string, 1+random.IntN(2))
		for range 8 {
			word := words[random.IntN(len(words))]
			for i := range lines {
				if lines[i] += word; random.IntN(8) == 0 {
					word = words[random.IntN(len(words))]
				}
			}
		}
		suggested := detect.SuggestPattern(lines)
		pattern, err := library.Compile(suggested, grok.Options{})
		if err != nil {
			t.Fatalf("for %q it is %s: %v", lines, suggested, err)
		}
		for _, line := range lines {
			if location, _ := pattern.Locate(line, 0); location == nil {
				t.Errorf("%s does not match %q", suggested, line)
			}
		}
	}
}
