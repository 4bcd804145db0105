package ruby

import (
	"math"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// change takes the top-level fields that the code has read or written, in fields and metadata,
// and the names of those that it has removed, in removed and removedMetadata. It reports whether a field has changed.
func change(e *event.Event, changes *event.Value) (hasChanged bool) {
	hasChanged = changeFields(e, changes.Field("fields"), changes.Field("removed"))
	for _, key := range changes.Field("removedMetadata").Elements() {
		e.Remove(event.Path(metadataKey, key.Text()))
	}
	metadata := visibleMetadata(e)
	for key, value := range changes.Field("metadata").Fields() {
		old := metadata.Field(key)
		if value = restore(old, value); value != old {
			e.Metadata().Put(key, value)
		}
	}
	return hasChanged
}

func changeFields(e *event.Event, fields, removed *event.Value) (hasChanged bool) {
	root := e.Root()
	oldTags := root.Field("tags")
	if removed.Len() > 0 {
		names := textSet(removed)
		root.DeleteFunc(func(key string) bool { return names[key] })
		hasChanged = true
	}
	for key, value := range fields.Fields() {
		old := root.Field(key)
		if value = restore(old, value); value != old {
			root.Put(key, value)
			hasChanged = true
		}
	}
	if root.Field("tags") != oldTags {
		relabel(e, oldTags)
	}
	return hasChanged
}

// relabel gives and takes the Numaflow tags that the code has added to the field tags, and removed from it.
func relabel(e *event.Event, oldTags *event.Value) {
	tags := e.Root().Field("tags")
	before, after := textSet(oldTags), textSet(tags)
	for tag := range before {
		if !after[tag] {
			e.RemoveTag(tag)
		}
	}
	for _, tag := range tags.Elements() {
		if !before[tag.Text()] {
			e.Label(tag.Text())
		}
	}
}

func textSet(array *event.Value) map[string]bool {
	set := map[string]bool{}
	for _, element := range array.Elements() {
		set[element.Text()] = true
	}
	return set
}

// restore undoes what the way through Ruby does to values that the code has left alone, such as 1.10 becoming 1.1.
// It returns old itself if nothing else differs.
func restore(old, value *event.Value) *event.Value {
	switch {
	case isSameScalar(old, value):
		return old
	case old.Kind() != value.Kind() || old.Kind() < event.Array:
		return value
	}
	for i, element := range value.Elements() {
		value.SetAt(i, restore(old.At(i), element))
	}
	for key, field := range value.Fields() {
		value.Put(key, restore(old.Field(key), field))
	}
	if old.Equal(value) {
		return old
	}
	return value
}

func isSameScalar(old, value *event.Value) bool {
	switch old.Kind() {
	case event.String:
		return value.Kind() == event.String && (old.Text() == value.Text() || event.ValidText(old.Text()) == value.Text())
	case event.Number:
		return value.IsScalar() && isSameNumber(old.Text(), value)
	default:
		return old.Kind() < event.Array && old.Equal(value)
	}
}

func isSameNumber(old string, value *event.Value) bool {
	if isInteger(old) {
		return value.Kind() == event.Number && (old == value.Text() || old == "-0" && value.Text() == "0")
	}
	was, _ := strconv.ParseFloat(old, 64) // one that is too large is infinite, as in Ruby
	is, err := strconv.ParseFloat(value.Text(), 64)
	isFloat := value.Kind() == event.Number && !isInteger(value.Text()) || math.IsInf(is, 0)
	return err == nil && isFloat && was == is
}

func isInteger(number string) bool {
	return !strings.ContainsAny(number, ".eE")
}
