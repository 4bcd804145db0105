package bench

import (
	"math"
	"os/exec"
	"slices"
	"strconv"
	"testing"
)

func syslogNG(b *testing.B, configuration string) []string {
	return []string{"syslog-ng", "--foreground", "--no-caps", "--cfgfile", absolute(b, "testdata/"+configuration), "--persist-file=state", "--pidfile=pid", "--control=control"}
}

func fluentBit(b *testing.B, workload string) []string {
	return []string{"fluent-bit", "-qq", "-R", absolute(b, "testdata/parsers.fluent-bit.conf"), "-c", absolute(b, "testdata/"+workload+".fluent-bit.conf")}
}

// BenchmarkPeers gives the CPU time for one event, start-up included, beside each peer that is installed.
func BenchmarkPeers(b *testing.B) {
	var chart []group
	for _, w := range []struct {
		name, steps string
		makeLine    lineMaker
		peers       [][]string
	}{
		{"access", accessSteps, accessLine, [][]string{fluentBit(b, "access"), syslogNG(b, "access.conf")}},
		{"mixed", accessSteps, mixedLine, [][]string{fluentBit(b, "access"), syslogNG(b, "access.conf")}},
		{"json", jsonSteps, jsonLine, [][]string{
			fluentBit(b, "json"),
			{"mlr", "--jsonl", "filter", "-x", `$level == "DEBUG"`, "then", "rename", "msg,message,app,service", "then", "put", "$level = tolower($level)"},
			{"jq", "-c", `select(.level != "DEBUG") | . + {message: .msg, service: .app, level: (.level | ascii_downcase)} | del(.msg, .app)`},
		}},
		{"csv", csvSteps, csvLine, [][]string{
			syslogNG(b, "csv.conf"),
			{"mlr", "--icsv", "--ojsonl", "--implicit-csv-header", "label", "trip,started,rider,station,city,bike,minutes,fare,plan,paid,remark,bytes"},
		}},
		{"jq", "- jq: {expression: " + strconv.Quote(jqExpression) + "}", jsonLine, [][]string{{"jq", "-c", jqExpression}}},
	} {
		b.Run(w.name, func(b *testing.B) {
			input, verify := generate(b, w.makeLine, *events)
			jobs := []job{chain(b, w.steps, input, verify)}
			for _, args := range w.peers {
				if _, err := exec.LookPath(args[0]); err != nil {
					b.Logf("%s is not installed", args[0])
					continue
				}
				jobs = append(jobs, job{args: args, env: []string{"INPUT=" + input}, input: input, verify: verify})
			}
			costs := compare(b, jobs...)
			bars, fastestPeer := []bar{{"numastash", microseconds(costs[0].cpu, *events)}}, math.Inf(1)
			for i, peer := range jobs[1:] {
				bars = append(bars, bar{peer.args[0], microseconds(costs[i+1].cpu, *events)})
				fastestPeer = min(fastestPeer, bars[i+1].value)
			}
			for _, tool := range bars {
				b.ReportMetric(tool.value, tool.name+"-µs")
			}
			if b.ReportMetric(costs[0].peakMiB, "peak-MiB"); len(bars) > 1 {
				b.ReportMetric(fastestPeer/bars[0].value, "lead")
			}
			chart = append(slices.DeleteFunc(chart, func(g group) bool { return g.name == w.name }), group{w.name, bars})
		})
	}
	check(b, drawChart(chart))
}
