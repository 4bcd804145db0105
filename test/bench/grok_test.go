package bench

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	vjeantet "github.com/vjeantet/grok"

	"github.com/numastash/numastash/pkg/lang/grok"
	"github.com/numastash/numastash/pkg/lang/regex"
)

const (
	apacheLine  = `203.0.113.58 - - [04/Mar/2026:05:06:07 +0000] "GET /catalog/garden/tools/watering-can.png HTTP/1.1" 200 48213 "https://shop.example.org/catalog/" "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"`
	syslogLine  = "Mar  4 05:06:07 gate-2 sshd[8127]: Accepted publickey for deploy from 192.0.2.9 port 50312 ssh2: ED25519 SHA256:m4PQ0c2vT8"
	haproxyLine = `Mar  4 05:06:07 lb-1 haproxy[14389]: 192.0.2.9:33317 [04/Mar/2026:05:06:07.655] https-in~ shop/web-3 10/0/30/69/109 200 2750 - - ---- 1/1/1/1/0 0/0 {shop.example.org} {} "GET /catalog/garden?page=2 HTTP/1.1"`
	elbLine     = `2026-03-04T05:06:07.945958Z shop-lb 192.0.2.9:2817 10.0.0.1:80 0.000073 0.001048 0.000057 200 200 0 29 "GET https://shop.example.org:443/catalog/garden?page=2 HTTP/1.1" "curl/8.5.0" - -`
	tomcatLine  = "2026-03-04 05:06:07,890 +0100 | ERROR | org.shop.checkout.PaymentService - The card was declined for order 48213 after 3 attempts"
	log4jLine   = "2026-03-04 05:06:07,890 ERROR [http-nio-8080-exec-7] org.shop.checkout.PaymentService - The card was declined for order 48213 of customer 77120 after 3 attempts: insufficient funds"
	log4j       = `%{TIMESTAMP_ISO8601:time} +%{LOGLEVEL:level} +\[%{DATA:thread}\] %{JAVACLASS:class} - %{GREEDYDATA:text}`
	traceLine   = "\tat org.shop.checkout.PaymentService.charge(PaymentService.java:214)"
)

// withOwnPatterns returns vjeantet/grok as its users have it, with the pattern files of its module.
func withOwnPatterns(b *testing.B) *vjeantet.Grok {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/vjeantet/grok").Output()
	check(b, err)
	peer, err := vjeantet.NewWithConfig(&vjeantet.Config{NamedCapturesOnly: true})
	check(b, err)
	for _, file := range []string{"linux-syslog", "haproxy", "aws", "java"} {
		check(b, peer.AddPatternsFromPath(filepath.Join(strings.TrimSpace(string(dir)), "patterns", file)))
	}
	check(b, peer.AddPattern("HAPROXYTIME", "%{HOUR:haproxy_hour}:%{MINUTE:haproxy_minute}:%{SECOND:haproxy_second}")) // its own has a lookahead, which it cannot compile
	return peer
}

// timeOf returns the least microseconds that it takes to find that only the last pattern matches.
func timeOf(b *testing.B, patterns int, captures func(pattern int) int) float64 {
	const rounds = 50
	best := time.Hour
	for began := time.Now(); time.Since(began) < 300*time.Millisecond; {
		start := time.Now()
		for i := range rounds * patterns {
			if n := i % patterns; (captures(n) > 0) != (n == patterns-1) {
				b.Fatalf("pattern %d has the wrong answer", n+1)
			}
		}
		best = min(best, time.Since(start))
	}
	return microseconds(best, rounds)
}

// BenchmarkGrok gives the time to match a line and hand over its captures. The engine re2 is vjeantet/grok with our patterns.
func BenchmarkGrok(b *testing.B) {
	peer := withOwnPatterns(b)
	for _, c := range []struct {
		name, line string
		patterns   []string
	}{
		{"Apache", apacheLine, []string{"%{COMBINEDAPACHELOG}"}},
		{"syslog", syslogLine, []string{"%{SYSLOGLINE}"}},
		{"HAProxy", haproxyLine, []string{"%{HAPROXYHTTP}"}},
		{"ELB", elbLine, []string{"%{ELB_ACCESS_LOG}"}},
		{"Log4j", log4jLine, []string{log4j}},
		{"Log4j with a stack trace", log4jLine + strings.Repeat("\n"+traceLine, 12), []string{log4j + `(?<trace>[\s\S]*)`}},
		{"Tomcat", tomcatLine, []string{"%{TOMCATLOG}"}},
		{"a line of a stack trace", traceLine, []string{"%{JAVASTACKTRACEPART}"}},
		{"the last of five", syslogLine, []string{"%{COMBINEDAPACHELOG}", "%{HAPROXYHTTP}", "%{ELB_ACCESS_LOG}", "%{TOMCATLOG}", "%{SYSLOGLINE}"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			with := func(engine grok.Engine) float64 {
				var patterns []*grok.Pattern
				for _, text := range c.patterns {
					pattern, err := grok.Builtin(engine, grok.Legacy).Compile(text, grok.Options{Engine: engine})
					check(b, err)
					patterns = append(patterns, pattern)
				}
				return timeOf(b, len(patterns), func(n int) (captures int) {
					_, _ = patterns[n].Match(c.line, time.Minute, func(m regex.Match) {
						for number := range len(patterns[n].Captures()) + 1 {
							if _, tookPart := m.Text(number); tookPart {
								captures++
							}
						}
					}) // an error gives none
					return captures
				})
			}
			ours, theirs := with(grok.Backtracking), timeOf(b, len(c.patterns), func(n int) int {
				captures, _ := peer.Parse(c.patterns[n], c.line)
				return len(captures)
			})
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours, "ours-µs")
			b.ReportMetric(theirs, "vjeantet-µs")
			b.ReportMetric(with(grok.RE2), "re2-µs")
			b.ReportMetric(theirs/ours, "lead")
		})
	}
}
