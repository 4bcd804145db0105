package pipetest

import (
	"fmt"
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/host/runner"
	"github.com/numastash/numastash/pkg/internal/pipeline"
)

// arrival is a message, and the same with ${NAME} for each secret. A test may describe either, and only the second is shown.
type arrival struct {
	plain, shown event.Message
	outcome      runner.Outcome
}

// arrivals sorts what came down the edges by place. It lets the sinks reject events, which then take the edges that leave those.
func arrivals(came map[string][]event.Message, edges []edge, p *pipeline.Pipeline, sinks *runner.Previews) map[string][]arrival {
	arrived := map[string][]arrival{}
	for _, e := range edges { // in the pipeline's order, since which edge is first is a matter of luck
		messages := came[e.name()]
		for _, earlier := range arrived[e.from] {
			if passed := earlier.outcome.Passed; passed != nil {
				messages = append(messages, *passed)
			}
		}
		for _, m := range messages {
			a := newArrival(m, sinks.Of(e.to, &m), p)
			arrived[e.name()], arrived[e.to] = append(arrived[e.name()], a), append(arrived[e.to], a)
		}
	}
	return arrived
}

func newArrival(m event.Message, outcome runner.Outcome, p *pipeline.Pipeline) arrival {
	shown := m
	shown.Payload, shown.Keys, shown.Tags = []byte(p.Redact(string(m.Payload))), p.RedactAll(m.Keys), p.RedactAll(m.Tags)
	outcome.Rejection = p.Redact(outcome.Rejection)
	for name, value := range outcome.Writes {
		outcome.Writes[name] = p.Redact(value)
	}
	return arrival{m, shown, outcome}
}

func (a *arrival) differences(m *matcher, mayHaveMoreTags bool) []string {
	plain, shown := m.differences(&a.plain, mayHaveMoreTags), m.differences(&a.shown, mayHaveMoreTags)
	if len(plain) < len(shown) {
		shown = plain
	}
	return append(shown, m.differencesAtSink(&a.outcome)...)
}

// mismatches compares all that came to a place with all that must.
func (p *place) mismatches(got []arrival) (lines []string) {
	if len(got) != len(p.matchers) {
		lines = append(lines, fmt.Sprintf("%s got %s, want %d", p.name, countEvents(len(got)), len(p.matchers)))
	}
	for i, a := range got {
		if i >= len(p.matchers) {
			lines = append(lines, fmt.Sprintf("%s, event %d: %s", p.name, i+1, describe(&a.shown)))
			continue
		}
		if reason := a.outcome.Rejection; reason != "" && p.matchers[i].rejected == nil {
			lines = append(lines, fmt.Sprintf("%s, event %d: the sink would reject it: %s", p.name, i+1, reason))
			continue
		}
		for _, difference := range a.differences(&p.matchers[i], false) {
			lines = append(lines, fmt.Sprintf("%s, event %d: %s", p.name, i+1, difference))
		}
	}
	return lines
}

// intrusions lists what came to a place and must not.
func (p *place) intrusions(got []arrival) (lines []string) {
	for _, a := range got {
		if a.outcome.Unknown != nil && slices.ContainsFunc(p.matchers, func(m matcher) bool { return m.isAboutSink() }) {
			return append(lines, p.name+": "+uncheckable(&a.outcome))
		}
		if slices.ContainsFunc(p.matchers, func(m matcher) bool { return a.differences(&m, true) == nil }) {
			lines = append(lines, fmt.Sprintf("%s must never get this: %s", p.name, describe(&a.shown)))
		}
	}
	return lines
}

func describe(m *event.Message) string {
	text := fmt.Sprintf("%.300s", event.ValidText(string(m.Payload)))
	if reason := m.Reason(); m.Failed() && reason != "" {
		return text + " (" + reason + ")"
	}
	return text
}

func countEvents(n int) string {
	if n == 1 {
		return "1 event"
	}
	return fmt.Sprintf("%d events", n)
}
