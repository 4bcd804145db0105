package pipetest

import (
	"fmt"
	"slices"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/pipeline"
)

// arrival is a message, and the same with ${NAME} for each secret. A test may describe either, and only the second is shown.
type arrival struct {
	plain, shown event.Message
}

func arrivals(messages []event.Message, p *pipeline.Pipeline) (all []arrival) {
	for _, m := range messages {
		shown := m
		shown.Payload, shown.Keys, shown.Tags = []byte(p.Redact(string(m.Payload))), p.RedactAll(m.Keys), p.RedactAll(m.Tags)
		all = append(all, arrival{m, shown})
	}
	return all
}

func (a *arrival) differences(m *matcher, mayHaveMoreTags bool) []string {
	plain, shown := m.differences(&a.plain, mayHaveMoreTags), m.differences(&a.shown, mayHaveMoreTags)
	if len(plain) < len(shown) {
		return plain
	}
	return shown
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
		for _, difference := range a.differences(&p.matchers[i], false) {
			lines = append(lines, fmt.Sprintf("%s, event %d: %s", p.name, i+1, difference))
		}
	}
	return lines
}

// intrusions lists what came to a place and must not.
func (p *place) intrusions(got []arrival) (lines []string) {
	for _, a := range got {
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
