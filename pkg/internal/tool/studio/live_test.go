package studio

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
)

type liveAnswer struct {
	Readings []struct{ Gauges map[string]gaugeSet }
	Reasons  []reason
	HasEnded bool
}

func TestLiveCountsAreThoseOfTheRun(t *testing.T) {
	t.Parallel()
	text := strings.Replace(web(t), "{stdin: {}}", "{stdin: {}, steps: [mutate: {add_field: {salted: '${SALT}'}}]}", 1)
	f, end := serveLive(t, text, webLines)
	var samples []tapped
	eventually(t, "the tap has an event", func() bool {
		samples = ask[[]tapped](f, "live/tap", tapRequest{From: "steps", To: "alerts"})
		return len(samples) > 0
	})
	if want := `{"message":"PUT 503 b","salted":"${SALT}","verb":"put","status":503,"rest":"b"}`; samples[0].Payload != want {
		t.Errorf("the tap has %+v", samples[0])
	}
	eventually(t, "the tap has a dead letter with its reason", func() bool {
		letters := ask[[]tapped](f, "live/tap", tapRequest{From: "steps", To: "failures"})
		return len(letters) > 0 && letters[0].Reason == "no pattern matches message"
	})
	end()
	live := ask[liveAnswer](f, "live", nil)
	gauges := live.Readings[len(live.Readings)-1].Gauges
	n := int64(strings.Count(readFile(t, f.beside("alerts.jsonl")), "\n"))
	for key, want := range map[string]gaugeSet{
		"box:lines:": {In: 4 * n, Out: 4 * n}, "box:steps:": {In: 4 * n, Out: 3 * n, Failed: n, Dropped: n}, "box:failures:": {In: n, Out: n},
		"edge:lines:steps": {In: 4 * n}, "edge:steps:all": {In: 2 * n}, "edge:all:failures": {},
	} {
		if gauges[key] != want {
			t.Errorf("%s has %+v, want %+v", key, gauges[key], want)
		}
	}
	if want := (reason{Box: "steps", Step: "1-grok", Text: "no pattern matches message", Count: n}); !live.HasEnded || live.Reasons[0] != want {
		t.Errorf("it has ended: %t, with the reasons %+v", live.HasEnded, live.Reasons)
	}
}

func TestLiveShowsNothingThatIsYetToBeMasked(t *testing.T) {
	t.Parallel()
	f, _ := serveLive(t, `
sources: {lines: {stdin: {codec: json}}}
steps: [{date: {match: [card, ISO8601]}}, {mask: {fields: {card: redact}, key: "${SALT}"}}]
sinks: {out: {stdout: {}}}
`, `{"card":"4111-PLAIN"}`+"\n")
	if status, answer := f.send("api/live/tap", tapRequest{From: "lines", To: "steps"}); status != http.StatusForbidden || !strings.Contains(answer, "steps masks") {
		t.Errorf("the tap before the mask gives %d %s", status, answer)
	}
	eventually(t, "there is a failure, and an event after the mask", func() bool {
		reasons, samples := ask[liveAnswer](f, "live", nil).Reasons, ask[[]tapped](f, "live/tap", tapRequest{From: "steps", To: "out"})
		if shown := fmt.Sprint(reasons, samples); strings.Contains(shown, "PLAIN") {
			t.Fatal(shown)
		}
		return len(reasons) > 0 && len(samples) > 0
	})
}

func TestLiveHidesATokenThatAServerQuotes(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "wrong") {
			http.Error(w, "cannot POST "+r.RequestURI, http.StatusBadRequest)
		}
	}))
	t.Cleanup(server.Close)
	f, _ := serveLive(t, `
sources: {lines: {stdin: {}}}
sinks: {out: {api: {url: "`+server.URL+`/a?token=SECRET"}}}
failures: {stdout: {}}
`, "right\nwrong\nright\n")
	eventually(t, "there is a reason, and a dead letter", func() bool {
		reasons, letters := ask[liveAnswer](f, "live", nil).Reasons, ask[[]tapped](f, "live/tap", tapRequest{From: "out", To: "failures"})
		if shown := fmt.Sprint(reasons, letters); strings.Contains(shown, "SECRET") {
			t.Fatal(shown)
		}
		return strings.Contains(fmt.Sprint(reasons), "token=***") && len(letters) > 0
	})
}

func TestATapCopiesOnlyWhatIsAskedFor(t *testing.T) {
	var edge tap
	batch := make([]event.Message, 100)
	if allocations := testing.AllocsPerRun(1, func() { edge.see(batch) }); allocations > 0 || len(edge.collect(0)) > 0 {
		t.Errorf("a tap that nobody has opened allocates %v times", allocations)
	}
	edge.see(batch)
	edge.see(batch)
	if samples := edge.collect(1); len(samples) != samplesPerRequest-1 || edge.passed.Load() != 400 {
		t.Errorf("of %d events it has %+v", edge.passed.Load(), samples)
	}
}
