package event

import (
	"slices"
	"strings"
)

const (
	// FailureLabel is the Numaflow tag that goes beside any failure tag.
	FailureLabel = "_failure"
	// SourceFailure tags a source's report of input that it could not read.
	SourceFailure = "_sourcefailure"
	// CharsetFailure tags an event with bytes that could not be read as text.
	CharsetFailure = "_charsetfailure"

	// JSONParseFailure tags text that should have been JSON.
	JSONParseFailure = "_jsonparsefailure"

	tagsKey = "tags"
	// Numaflow drops or nacks a message by tags that start like this.
	reservedPrefix = "U+005C__"
	fewMarks       = 16
)

// mark is a Numaflow tag that this vertex gave.
type mark struct {
	name    string
	failure int // which of the event's failures this is, from 1; 0 for other tags
}

// AddTag adds a tag to the event's tags array and to its Numaflow tags.
func (e *Event) AddTag(tag string) {
	e.writeTag(tag)
	e.Label(tag)
}

// Fail is [Event.AddTag] for a failure tag.
func (e *Event) Fail(tag string) {
	e.writeTag(tag)
	e.LabelFailure(tag)
}

// Label gives a Numaflow tag without writing into the event.
func (e *Event) Label(name string) {
	e.marks = append(e.marks, mark{name: name})
}

// LabelFailure is [Event.Label] for a failure tag.
func (e *Event) LabelFailure(name string) {
	e.failures++
	e.marks = append(e.marks, mark{name: name, failure: e.failures})
}

// RemoveTag takes a tag out of the tags array and the Numaflow tags.
func (e *Event) RemoveTag(tag string) {
	e.marks = slices.DeleteFunc(e.marks, func(m mark) bool { return m.name == tag })
	tags := e.Root().Field(tagsKey)
	if isText(tags, tag) {
		e.Root().Put(tagsKey, e.NewArray())
	}
	if tags.Kind() == Array {
		kept := slices.DeleteFunc(tags.members, func(m member) bool { return isText(m.value, tag) })
		tags.touched = tags.touched || len(kept) < len(tags.members)
		tags.members = kept
	}
}

// Failures counts the failure tags that the event has been given in this vertex, removed ones too.
func (e *Event) Failures() int {
	return e.failures
}

// FailureTags lists the failure tags that stand.
func (e *Event) FailureTags() (tags []string) {
	for _, m := range e.marks {
		if m.failure > 0 {
			tags = append(tags, m.name)
		}
	}
	return tags
}

// FailedSince reports whether a failure tag stands that came after [Event.Failures] returned count.
// [CharsetFailure] does not count: it says that the data is damaged, not that a filter failed.
func (e *Event) FailedSince(count int) bool {
	return e.failures > count && slices.ContainsFunc(e.marks, func(m mark) bool { return m.failure > count && m.name != CharsetFailure })
}

// Unparsed reports whether the event is text that its source could not read as JSON. It then has
// none of the fields that the others have, so a filter must not drop or replace it for their want.
func (e *Event) Unparsed() bool {
	return slices.Contains(e.in.SourceTags, JSONParseFailure) && slices.ContainsFunc(e.marks, func(m mark) bool { return m.name == JSONParseFailure })
}

func (e *Event) writeTag(tag string) {
	tags := e.Root().Field(tagsKey)
	if tags.Kind() != Array {
		tags = e.asArray(tags)
		e.Root().Put(tagsKey, tags)
	}
	if !slices.ContainsFunc(tags.members, func(m member) bool { return isText(m.value, tag) }) {
		tags.Append(e.NewString(tag))
	}
}

func isText(v *Value, text string) bool {
	return v.Kind() == String && v.text == text
}

// adoptSourceTags takes a source's tags as this vertex's own. A source's failure tags
// cannot be renamed, so their names tell them apart.
func (e *Event) adoptSourceTags() {
	failed := slices.Contains(e.in.SourceTags, FailureLabel)
	for _, tag := range e.in.SourceTags {
		switch {
		case tag == FailureLabel:
		case failed && strings.Contains(tag, "failure"):
			e.LabelFailure(tag)
		default:
			e.Label(tag)
		}
	}
}

func (e *Event) numaflowTags() []string {
	if len(e.marks) == 0 {
		return nil
	}
	tags := make([]string, 0, len(e.marks)+1)
	var seen map[string]bool
	if len(e.marks) > fewMarks { // jq can give as many labels as the data has elements
		seen = map[string]bool{}
	}
	add := func(name string) {
		name = ValidText(name)
		if strings.HasPrefix(name, reservedPrefix) || seen[name] || seen == nil && slices.Contains(tags, name) {
			return
		}
		tags = append(tags, name)
		if seen != nil {
			seen[name] = true
		}
	}
	for _, m := range e.marks {
		add(m.name)
	}
	if slices.ContainsFunc(e.marks, func(m mark) bool { return m.failure > 0 }) {
		add(FailureLabel)
	}
	return tags
}

// FailCharset tags an event in which a filter has spelt out bytes that are not UTF-8.
func (e *Event) FailCharset(filter string) {
	e.SetError(filter + `: bytes that are not UTF-8 were read as the text \xNN`)
	if e.IsObject() {
		e.Fail(CharsetFailure)
	} else {
		e.LabelFailure(CharsetFailure)
	}
}
