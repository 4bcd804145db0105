package pipetest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/numastash/numastash/pkg/diff"
	"github.com/numastash/numastash/pkg/event"
)

// matcher describes a message. What is nil is not looked at.
type matcher struct {
	event, has        *event.Value
	text              *string
	lacks, tags, keys []string
}

func (m *matcher) check() (err error) {
	for _, name := range m.lacks {
		_, wrong := event.ParseRef(name)
		err = errors.Join(err, wrong)
	}
	return err
}

// differences says how a message is not as described.
func (m *matcher) differences(got *event.Message, mayHaveMoreTags bool) (lines []string) {
	e := event.New(event.DefaultLimits)
	_ = e.Reset(got) // what is too deep is compared as text
	payload, err := e.Payload()
	if err != nil {
		payload = e.Root()
	}
	if text := event.ValidText(string(got.Payload)); m.text != nil && *m.text != text {
		lines = append(lines, fmt.Sprintf("the text is %q, want %q", text, *m.text))
	}
	if m.event != nil {
		lines = appendChanges(lines, diff.Between(m.event, payload), true)
	}
	if m.has != nil {
		lines = appendChanges(lines, diff.Between(m.has, payload), false)
	}
	for _, name := range m.lacks {
		field, _ := event.ParseRef(name) // check has seen it
		if v := e.Stored(field); v != nil {
			lines = append(lines, fmt.Sprintf("%s is %s, want none", name, v.AppendJSON(nil)))
		}
	}
	if m.tags != nil && (!hasAll(got.Tags, m.tags) || !mayHaveMoreTags && !hasAll(m.tags, got.Tags)) {
		lines = append(lines, fmt.Sprintf("the Numaflow tags are %q, want %q", got.Tags, m.tags))
	}
	if m.keys != nil && !slices.Equal(m.keys, got.Keys) {
		lines = append(lines, fmt.Sprintf("the keys are %q, want %q", got.Keys, m.keys))
	}
	return lines
}

func appendChanges(lines []string, changes []diff.Change, isWhole bool) []string {
	for _, change := range changes {
		if isWhole || change.Before != "" {
			lines = append(lines, fmt.Sprintf("%s is %s, want %s", cmp.Or(change.Field, "the payload"), cmp.Or(change.After, "absent"), cmp.Or(change.Before, "none")))
		}
	}
	return lines
}

func hasAll(all, some []string) bool {
	return !slices.ContainsFunc(some, func(tag string) bool { return !slices.Contains(all, tag) })
}

// mismatches compares all that came to a place with all that must.
func (p *place) mismatches(got []event.Message) (lines []string) {
	if len(got) != len(p.matchers) {
		lines = append(lines, fmt.Sprintf("%s got %s, want %d", p.name, count(len(got), "event"), len(p.matchers)))
	}
	for i := range got {
		if i >= len(p.matchers) {
			lines = append(lines, fmt.Sprintf("%s, event %d: %s", p.name, i+1, describe(&got[i])))
			continue
		}
		for _, difference := range p.matchers[i].differences(&got[i], false) {
			lines = append(lines, fmt.Sprintf("%s, event %d: %s", p.name, i+1, difference))
		}
	}
	return lines
}

// intrusions lists what came to a place and must not.
func (p *place) intrusions(got []event.Message) (lines []string) {
	for i := range got {
		if slices.ContainsFunc(p.matchers, func(m matcher) bool { return m.differences(&got[i], true) == nil }) {
			lines = append(lines, fmt.Sprintf("%s must never get this: %s", p.name, describe(&got[i])))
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

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
