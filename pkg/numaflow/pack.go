package numaflow

import (
	"slices"
	"strings"

	"github.com/numaproj/numaflow-go/pkg/mapper"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/pack"
)

// packGroup is the group of user metadata that marks a pack. Unlike a payload's first bytes, no sender can forge it.
const packGroup = "numastash-pack"

var packMark = Metadata{packGroup: {packGroup: {1}}}

// NewPack returns one message for events that have the same tags. Its time is their earliest, so that no watermark passes any of them.
func NewPack(events []*event.Message) event.Message {
	m := event.Message{Payload: pack.Encode(events), Tags: events[0].Tags, EventTime: events[0].EventTime, Foreign: packMark}
	for _, each := range events {
		if each.EventTime.Before(m.EventTime) {
			m.EventTime = each.EventTime
		}
	}
	return m
}

func isPack(m *event.Message) bool {
	return m.Foreign[packGroup] != nil
}

// Unpack returns the events of a pack, or the one that any other message is.
func Unpack(m event.Message) ([]event.Message, error) {
	if !isPack(&m) {
		return []event.Message{m}, nil
	}
	return pack.Decode(m.Payload)
}

// group is the events of a pack to be.
type group struct {
	events []*event.Message
	size   int
}

// envelope is the part of a message's size that a pack has only once, less what it adds to each event.
var envelope = new(event.Message).Size() - 48

// add reports whether the event has fitted. The first always does.
func (g *group) add(m *event.Message, maxBytes int) bool {
	size := m.Size()
	if len(g.events) > 0 && g.size+size > maxBytes {
		return false
	}
	g.events, g.size = append(g.events, m), g.size+size-envelope
	return true
}

// groupByTags returns as few groups as the limit allows, in the order of their first events.
func groupByTags(outputs [][]event.Message, maxBytes int) (groups []*group) {
	open := map[string]*group{}
	for _, events := range outputs {
		for i := range events {
			tags := strings.Join(events[i].Tags, "\x00")
			if open[tags] == nil || !open[tags].add(&events[i], maxBytes) {
				open[tags] = &group{}
				open[tags].add(&events[i], maxBytes)
				groups = append(groups, open[tags])
			}
		}
	}
	return groups
}

// keepTags removes all other tags from some outputs, so that those part no pack.
func keepTags(outputs [][]event.Message, kept []string) {
	isOther := func(tag string) bool { return !slices.Contains(kept, tag) }
	for _, events := range outputs {
		for i := range events {
			events[i].Tags = slices.DeleteFunc(slices.Clone(events[i].Tags), isOther)
		}
	}
}

// packByTags answers a pack where Numaflow discards no repeats, or cannot take them for such.
func packByTags(outputs [][]event.Message, maxBytes int) (packs []event.Message) {
	for _, g := range groupByTags(outputs, maxBytes) {
		packs = append(packs, NewPack(g.events))
	}
	return packs
}

// packByRanges answers a pack that came from a buffer.
//
// When Numaflow delivers it again, the next buffer discards each answer at an index that it has stored before. A look-up or a timeout may
// then tag an event differently, so an index must stand for the same inputs whatever their tags are. A range of inputs is halved until
// its outputs make one pack. Its index is its place in a walk of all possible halves, and dropped messages fill the gaps.
func packByRanges(outputs [][]event.Message, maxBytes int) (packs []event.Message) {
	put := func(index int, g *group) {
		for len(packs) <= index {
			packs = append(packs, dropped)
		}
		packs[index] = NewPack(g.events)
	}
	rangeCount := 2*len(outputs) - 1
	var answer func(index, first, end int)
	answer = func(index, first, end int) {
		switch groups := groupByTags(outputs[first:end], maxBytes); {
		case len(groups) == 1:
			put(index, groups[0])
		case len(groups) == 0 || end-first == 1: // the several packs of one input come after all ranges
			for n, g := range groups {
				put(rangeCount+n*len(outputs)+first, g)
			}
		default:
			middle := (first + end) / 2
			answer(index+1, first, middle)
			answer(index+2*(middle-first), middle, end)
		}
	}
	answer(0, 0, len(outputs))
	return packs
}

var dropped = event.Message{Tags: []string{mapper.DROP}}
