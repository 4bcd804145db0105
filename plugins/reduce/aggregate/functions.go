package aggregate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/order"
)

// call is a setting such as sum(bytes).
type call struct {
	function
	field event.Ref // zero for count()
}

type function struct {
	start                func(order.By) running
	isNumeric, isOrdered bool
}

func functions() map[string]function {
	return map[string]function{
		"count":          {start: func(order.By) running { return new(count) }},
		"count_distinct": {start: func(order.By) running { return distinct{} }},
		"sum":            {start: func(order.By) running { return &total{} }, isNumeric: true},
		"avg":            {start: func(order.By) running { return &total{divides: true} }, isNumeric: true},
		"min":            {start: func(order.By) running { return &extreme{sign: -1} }},
		"max":            {start: func(order.By) running { return &extreme{sign: 1} }},
		"first":          {start: func(by order.By) running { return &edge{by: by, sign: -1} }, isOrdered: true},
		"last":           {start: func(by order.By) running { return &edge{by: by, sign: 1} }, isOrdered: true},
	}
}

func (c *call) UnmarshalText(text []byte) (err error) {
	name, rest, _ := strings.Cut(string(text), "(")
	argument, closed := strings.CutSuffix(strings.TrimSpace(rest), ")")
	name, argument = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(argument)
	var known bool
	c.function, known = functions()[name]
	switch {
	case !known || !closed:
		return fmt.Errorf("%q is not a call such as sum(bytes); the functions are %s", text, strings.Join(slices.Sorted(maps.Keys(functions())), ", "))
	case name == "count" && (argument == "" || argument == "*"):
		return nil
	case argument == "" || strings.ContainsAny(argument, "()*") && argument[0] != '[' || strings.HasPrefix(strings.ToLower(argument), "distinct "):
		return fmt.Errorf("%q must name one field, as in count_distinct(user) or sum([http][bytes])", text)
	}
	c.field, err = event.ParseRef(argument)
	return err
}

func (call) Syntax() string { return "function(field)" }

// input is what one call takes from one event.
type input struct {
	value  *event.Value // nil for count()
	number convert.Decimal
	skip   bool
}

// read skips an absent or null field, as SQL does, and also the blank text that a CSV file has for one.
func (c *call) read(e *event.Event) (in input, err error) {
	if c.field.IsZero() {
		return in, nil
	}
	in.value = e.Get(c.field)
	kind := in.value.Kind()
	in.skip = kind <= event.Null || kind == event.String && strings.TrimSpace(in.value.Text()) == ""
	if in.skip || !c.isNumeric {
		return in, nil
	}
	var ok bool
	if in.number, ok = convert.ParseDecimal(strings.TrimSpace(in.value.Text())); !ok {
		return in, fmt.Errorf("%s is not a number: %.40q", c.field, in.value.Text())
	}
	if err := in.number.CheckSummable(); err != nil {
		return in, fmt.Errorf("%s: %w", c.field, err)
	}
	return in, nil
}

// place is where an event stands in its group.
type place struct {
	keys []order.Key
	at   node.Arrival
}

func (p place) compare(by order.By, other place) int {
	return cmp.Or(by.Compare(p.keys, other.keys), p.at.Compare(other.at))
}

func (p place) clone() place {
	keys := make([]order.Key, len(p.keys))
	for i, key := range p.keys {
		keys[i] = key.Clone()
	}
	return place{keys, p.at}
}

// running is one call's value so far, for one group. Neither the order of events nor that of merges changes it.
type running interface {
	// growth returns at most how many more bytes it would hold after add.
	growth(*input) int
	add(*input, place)
	merge(running)
	result(*event.Arena) *event.Value
}

type count int64

func (c *count) growth(*input) int                  { return 0 }
func (c *count) add(*input, place)                  { *c++ }
func (c *count) merge(other running)                { *c += *other.(*count) }
func (c *count) result(a *event.Arena) *event.Value { return a.NewInt(int64(*c)) }

type total struct {
	sum     convert.Sum
	count   int64
	divides bool
}

func (t *total) growth(*input) int { return 0 }

func (t *total) add(in *input, _ place) {
	t.sum.Add(in.number)
	t.count++
}

func (t *total) merge(other running) {
	t.sum.Merge(other.(*total).sum)
	t.count += other.(*total).count
}

func (t *total) result(a *event.Arena) *event.Value {
	switch {
	case t.count == 0:
		return a.NewNull()
	case t.divides:
		return a.NewNumber(t.sum.Mean(t.count))
	default:
		return a.NewNumber(t.sum.String())
	}
}

// distinct holds the identity of each value.
type distinct map[string]struct{}

const (
	identityBuffer = 64
	mapEntryBytes  = 48
)

func (d distinct) growth(in *input) int {
	identity := order.AppendIdentity(make([]byte, 0, identityBuffer), in.value)
	if _, seen := d[string(identity)]; seen {
		return 0
	}
	return len(identity) + mapEntryBytes
}

func (d distinct) add(in *input, _ place) {
	identity := order.AppendIdentity(make([]byte, 0, identityBuffer), in.value)
	if _, seen := d[string(identity)]; !seen { // which spares the copy
		d[string(identity)] = struct{}{}
	}
}

func (d distinct) merge(other running)                { maps.Copy(d, other.(distinct)) }
func (d distinct) result(a *event.Arena) *event.Value { return a.NewInt(int64(len(d))) }

// chosen is the one value that a function keeps.
type chosen struct {
	value   order.Key
	longest int // the memory that is reserved for it
}

func (c *chosen) growth(in *input) int {
	return max(0, len(in.value.Text())-c.longest)
}

func (c *chosen) note(in *input) order.Key {
	key := order.KeyOf(in.value)
	c.longest = max(c.longest, len(key.Text()))
	return key
}

func (c *chosen) result(a *event.Arena) *event.Value { return c.value.Value(a) }

// extreme is min or max.
type extreme struct {
	chosen
	sign int
}

func (x *extreme) add(in *input, _ place) { x.offer(x.note(in)) }
func (x *extreme) merge(other running)    { x.offer(other.(*extreme).value) }

func (x *extreme) offer(key order.Key) {
	if !key.IsNull() && (x.value.IsNull() || cmp.Or(key.Compare(x.value)*x.sign, x.value.CompareFormat(key)) > 0) {
		x.value = key.Clone()
	}
}

// edge is first or last.
type edge struct {
	chosen
	place place
	by    order.By
	sign  int
}

func (e *edge) add(in *input, at place) { e.offer(e.note(in), at) }
func (e *edge) merge(other running)     { e.offer(other.(*edge).value, other.(*edge).place) }

func (e *edge) offer(key order.Key, at place) {
	if !key.IsNull() && (e.value.IsNull() || at.compare(e.by, e.place)*e.sign > 0) {
		e.value, e.place = key.Clone(), at.clone()
	}
}
