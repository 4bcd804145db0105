package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	accessSteps = `
- grok: {match: {message: "%{COMBINEDAPACHELOG}"}}
- date: {match: [timestamp, "dd/MMM/yyyy:HH:mm:ss Z"]}
- mutate: {convert: {response: integer, bytes: integer}}`
	jsonSteps = `
- {if: '[level] == "DEBUG"', then: [drop: {}]}
- mutate: {rename: {msg: message, app: service}, lowercase: [level]}`
	csvSteps = `
- csv:
    columns: [trip, started, rider, station, city, bike, minutes, fare, plan, paid, remark, bytes]
    convert: {minutes: integer, fare: float, bytes: integer}
    remove_field: [message]`
	jqExpression = `select(.level != "DEBUG") | {time: .at, level: (.level | ascii_downcase), service: .app, route: .request.route, bytes}`
)

// A line maker also says what the line adds to the sum of the output's "bytes", or that it is dropped.
type lineMaker func(r *rand.Rand, at time.Time) (line string, bytes int)

const dropped = -1

func pick(r *rand.Rand, choices ...string) string {
	return choices[r.IntN(len(choices))]
}

func accessLine(r *rand.Rand, at time.Time) (string, int) {
	size := 1 + r.IntN(400_000)
	path := fmt.Sprintf(pick(r, "/catalog/garden/tools/%d", "/static/images/products/large/%d.png", "/search?q=watering+can&page=%d", "/feed/%d"), r.IntN(100_000))
	return fmt.Sprintf(`10.%d.%d.%d - - [%s] "%s %s HTTP/1.1" %s %d "%s" "%s"`, r.IntN(256), r.IntN(256), r.IntN(256), at.Format("02/Jan/2006:15:04:05 -0700"),
		pick(r, "GET", "GET", "GET", "POST", "HEAD"), path, pick(r, "200", "200", "200", "304", "404"), size,
		pick(r, "-", "https://shop.example.org/", "https://shop.example.org/catalog/garden/tools/?sort=price"),
		pick(r, "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
			"Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Mobile/15E148 Safari/604.1",
			"Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:140.0) Gecko/20100101 Firefox/140.0", "feed-reader/2.4 (+https://reader.example/bot)")), size
}

// mixedLine is one time in ten cut short, or from another program.
func mixedLine(r *rand.Rand, at time.Time) (string, int) {
	switch line, size := accessLine(r, at); r.IntN(20) {
	case 0:
		return line[:40+r.IntN(len(line)-41)], 0
	case 1:
		return fmt.Sprintf("[%s] INFO [Broker id=%d] Rolled a new segment of orders-%d at offset %d in 3 ms (org.shop.log.Segments)", at.Format(time.DateTime), r.IntN(9), r.IntN(64), size), 0
	default:
		return line, size
	}
}

func jsonLine(r *rand.Rand, at time.Time) (string, int) {
	size, level := 1+r.IntN(400_000), pick(r, "DEBUG", "INFO", "INFO", "INFO", "ERROR")
	line := fmt.Sprintf(`{"at":"%s","level":"%s","app":"%s","msg":"sent \"invoice %d\" after %d tries","span":"%016x%016x","bytes":%d,`+
		`"request":{"verb":"PUT","route":"/v2/invoices/%d","code":201,"peer":"10.0.%d.%d"},"flags":["live","rack-%d"],"load":%.3f}`,
		at.Format("2006-01-02T15:04:05.000000Z"), level, pick(r, "mailer", "ledger", "gateway"), r.IntN(1e6), r.IntN(5), r.Uint64(), r.Uint64(), size,
		r.IntN(1e6), r.IntN(256), r.IntN(256), r.IntN(8), r.Float64())
	if level == "DEBUG" {
		return line, dropped
	}
	return line, size
}

func csvLine(r *rand.Rand, at time.Time) (string, int) {
	size := 1 + r.IntN(400_000)
	return fmt.Sprintf("%d,%s,r%d,station-%d,%s,bike-%d,%d,%.2f,%s,%s,%s,%d", r.IntN(1e6), at.Format(time.RFC3339), r.IntN(1e5), r.IntN(900), pick(r, "Oslo", "Lyon", "Busan"),
		r.IntN(1e4), 1+r.IntN(90), 20*r.Float64(), pick(r, "day", "month"), pick(r, "yes", "no"), pick(r, "none", "late", `"flat tyre, rear wheel"`), size), size
}

// result has what the workloads change. A field that was not converted does not decode.
type result struct {
	Bytes, Response, Minutes int
	Fare                     float64
	Level, Msg, App          string
	Timestamp                time.Time `json:"@timestamp"`
}

func (r *result) check() error {
	switch {
	case r.Level != strings.ToLower(r.Level) || r.Msg != "" || r.App != "":
		return errors.New("its level is not in lower case, or its fields are not renamed")
	case r.Response != 0 && (r.Timestamp.Year() != 2026 || r.Timestamp.Month() != time.March):
		return errors.New("its date is not read")
	default:
		return nil
	}
}

// generate writes seeded lines to a file. It returns the path, and a check of what a tool has made of them.
func generate(b *testing.B, makeLine lineMaker, count int) (path string, verify func([]byte) error) {
	r, at := rand.New(rand.NewPCG(1, 2)), time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
	var lines strings.Builder
	var wantEvents, wantSum int
	for range count {
		at = at.Add(time.Duration(r.IntN(100)) * time.Millisecond)
		line, size := makeLine(r, at)
		if lines.WriteString(line + "\n"); size != dropped {
			wantEvents, wantSum = wantEvents+1, wantSum+size
		}
	}
	path = filepath.Join(b.TempDir(), "input")
	check(b, os.WriteFile(path, []byte(lines.String()), 0o600))
	return path, func(output []byte) error {
		if bytes.Contains(output, []byte("_groktimeout")) {
			return errors.New("a search ran out of time")
		}
		var gotEvents, gotSum int
		for line := range bytes.Lines(output) {
			var event result
			if err := cmp.Or(json.Unmarshal(line, &event), event.check()); err != nil {
				return fmt.Errorf("%.200s: %w", line, err)
			}
			gotEvents, gotSum = gotEvents+1, gotSum+event.Bytes
		}
		if gotEvents != wantEvents || gotSum != wantSum {
			return fmt.Errorf("it wrote %d events with %d bytes, want %d with %d", gotEvents, gotSum, wantEvents, wantSum)
		}
		return nil
	}
}
