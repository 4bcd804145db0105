package pipetest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/host/runner"
	"github.com/numastash/numastash/pkg/internal/tool/diff"
)

// matcher describes a message. What is nil is not looked at.
type matcher struct {
	event, has        *event.Value
	text, rejected    *string
	writes            map[string]string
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
		lines = appendChanges(lines, diff.Between(m.has, m.fieldsOf(e, mayHaveMoreTags)), false)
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

func (m *matcher) isAboutSink() bool {
	return m.writes != nil || m.rejected != nil
}

// differencesAtSink says how a sink would not do as described.
func (m *matcher) differencesAtSink(got *runner.Outcome) (lines []string) {
	switch {
	case !m.isAboutSink():
		return nil
	case got.Unknown != nil:
		return []string{uncheckable(got)}
	case m.rejected != nil && got.Rejection == "":
		return []string{"the sink would not reject it"}
	case m.rejected != nil && !strings.Contains(got.Rejection, *m.rejected):
		return []string{fmt.Sprintf("the sink would reject it with %q, want %q", got.Rejection, *m.rejected)}
	}
	for _, name := range slices.Sorted(maps.Keys(m.writes)) {
		if value, isWritten := got.Writes[name]; !isWritten && m.writes[name] != "" {
			lines = append(lines, fmt.Sprintf("the sink would write no %s, only %q", name, slices.Sorted(maps.Keys(got.Writes))))
		} else if value != m.writes[name] {
			lines = append(lines, fmt.Sprintf("the sink would write the %s %q, want %q", name, value, m.writes[name]))
		}
	}
	return lines
}

func uncheckable(got *runner.Outcome) string {
	return "writes and rejected cannot be checked, since " + got.Unknown.Error()
}

// fieldsOf returns the event's values for the keys of has, which are names or references.
func (m *matcher) fieldsOf(e *event.Event, mayHaveMoreTags bool) *event.Value {
	fields := e.NewObject()
	for key, want := range m.has.Fields() {
		got := e.Root().Field(key)
		if ref, err := event.ParseRef(key); got == nil && err == nil {
			got = e.Stored(ref)
		}
		if key == "tags" && mayHaveMoreTags && len(textsOf(want)) > 0 && hasAll(textsOf(got), textsOf(want)) {
			got = want
		}
		if got != nil {
			fields.Put(key, e.Adopt(got))
		}
	}
	return fields
}

func textsOf(list *event.Value) (texts []string) {
	for _, element := range list.Elements() {
		texts = append(texts, element.Text())
	}
	return texts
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
