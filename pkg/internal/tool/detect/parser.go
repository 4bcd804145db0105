package detect

import (
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/lang/grok"
	"github.com/numastash/numastash/pkg/lang/regex"
)

// Parser is a filter that makes fields of a line.
type Parser struct {
	// Filter is grok, syslog or kv.
	Filter string
	// Pattern is one of grok that matches the lines which the filter reads.
	Pattern string
}

// wholeLines are the built-in patterns that describe a line. Of two that fit the same lines, the one with more fields is first.
var wholeLines = []string{
	"NGINX_ACCESS", "HTTPD_COMMONLOG", "HTTPD_ERRORLOG", "HAPROXYHTTP", "HAPROXYTCP", "SQUID3",
	"S3_ACCESS_LOG", "ALB_ACCESS_LOG", "ELB_ACCESS_LOG", "CLOUDFRONT_ACCESS_LOG",
	"BRO_HTTP", "BRO_DNS", "BRO_CONN", "BRO_FILES", "BIND9", "NAGIOSLOGLINE", "EXIM", "BACULA_LOGLINE",
	"MONGO3_LOG", "REDISMONLOG", "RUBY_LOGGER", "RAILS3", "TOMCATLOG", "CATALINALOG",
}

// leadingTimes are the ways in which programs start a line of their own format.
var leadingTimes = []string{
	`%{TIMESTAMP_ISO8601:timestamp}`,
	`(?<timestamp>%{YEAR}/%{MONTHNUM}/%{MONTHDAY} %{TIME})`,
	`(?<timestamp>%{MONTHDAY}-%{MONTH}-%{YEAR} %{TIME})`,
	`%{DATESTAMP:timestamp}`,
}

const (
	level      = `\[?%{LOGLEVEL:level} *\]?:? +`
	rest       = `%{GREEDYDATA:message}`
	syslogLine = `^(?:<\d{1,3}>|%{SYSLOGTIMESTAMP} |(?=\S+T)%{TIMESTAMP_ISO8601} %{SYSLOGHOST} %{SYSLOGPROG}: )`
	pairsLine  = `^(?>[\w.@-]+=(?:%{QUOTEDSTRING}|\S*)(?: +|$)){2,}$`
)

// parsers go from the particular to the general.
func parsers() (all []Parser) {
	for _, name := range wholeLines {
		all = append(all, Parser{"grok", "^%{" + name + "}"})
	}
	addTimed := func(afterTime string) {
		for _, leading := range leadingTimes {
			all = append(all, Parser{"grok", `^\[?` + leading + `\]? +` + afterTime})
		}
	}
	addTimed(level + rest)
	addTimed(`\[%{DATA:thread}\] +` + level + rest)
	all = append(all, Parser{"syslog", syslogLine}, Parser{"kv", pairsLine})
	addTimed(rest)
	return all
}

// FindParser returns the most particular parser that reads more than half of the lines, and how many it reads. Without one, that is 0.
func FindParser(lines []string) (found Parser, fits int) {
	for _, parser := range parsers() {
		if fits := countMatches(parser.Pattern, lines); isMost(fits, len(lines)) {
			return parser, fits
		}
	}
	return Parser{}, 0
}

func isMost(some, all int) bool {
	return 2*some > all
}

func compile(pattern string) *grok.Pattern {
	compiled, err := grok.Builtin(grok.Backtracking, grok.Legacy).Compile(pattern, grok.Options{})
	if err != nil {
		panic(err) // the patterns are this package's own
	}
	return compiled
}

// countMatches is 0 for a pattern that is too slow to be of use.
func countMatches(pattern string, lines []string) (count int) {
	compiled := compile(pattern)
	for _, line := range lines {
		matches, err := compiled.Match(line, time.Second, func(regex.Match) {})
		if err != nil {
			return 0
		} else if matches {
			count++
		}
	}
	return count
}

// Options are those of the parser's step.
func (p Parser) Options() *yaml.Node {
	if p.Filter != "grok" {
		return y.Map()
	}
	options := y.Under("match", y.Under("message", y.Text(p.Pattern)))
	// Or the field would become an array.
	if slices.ContainsFunc(compile(p.Pattern).Captures(), func(c grok.Capture) bool { return c.Field.String() == "message" }) {
		y.Add(options, y.Entry("overwrite", y.Texts("message")))
	}
	return options
}
