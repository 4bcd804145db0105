// Package join is the reducer that joins two inputs on their keys.
package join

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/condition"
	"github.com/numastash/numastash/pkg/lang/convert"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the reducer's definition.
var Node = node.DefineReducer(node.Info{
	Name:    "join",
	Summary: "Joins the events of two inputs whose keys are equal, as SQL does.",
}, build)

type settings struct {
	Left        condition.Condition `required:"true" desc:"A condition that the events of the left input meet. All other events belong to the right input."`
	On          config.List[pair]   `required:"true" desc:"The keys: each a field that both inputs have, or left_field = right_field."`
	Type        string              `default:"inner" oneof:"inner,left,right,full" desc:"The kind of join, as in SQL. It decides whether events without a partner go on."`
	Target      event.Ref           `desc:"The field below which the right event's fields go. Without it, they go beside the left one's."`
	RightPrefix string              `default:"right_" desc:"What is put before the name of a right field that the left input has too."`
}

func build(s settings, setup *node.Setup) (node.Reducer, error) {
	var err error
	if s.RightPrefix == "" {
		err = config.Wrongf("RIGHT_PREFIX", "must not be empty, or one side's field would replace the other's")
	} else if setup.Given("RIGHT_PREFIX") && !s.Target.IsZero() {
		err = config.Wrongf("RIGHT_PREFIX", "has no use with %s", setup.Name("TARGET"))
	}
	return node.Holding(node.TableFunc(func(_ context.Context, table *node.Table, out *node.Results) error {
		j := joining{settings: &s, table: table, out: out, limits: setup.Limits, partners: map[string]*partners{}}
		j.read()
		return j.write()
	})), err
}

// joining is the work on one window.
type joining struct {
	*settings
	table       *node.Table
	out         *node.Results
	limits      event.Limits
	left, right []row
	partners    map[string]*partners
	names       names
}

type row struct {
	index    int
	partners *partners // nil if a key is null, which equals nothing
}

// partners is the events that have one key.
type partners struct {
	hasLeft bool
	right   []int
}

func (j *joining) read() {
	var key []byte
	for i, e := range j.table.Events {
		isLeft, err := j.Left.Holds(e)
		if err != nil {
			j.table.Reject(i, fmt.Errorf("left: %w", err))
			continue
		}
		r, hasKey := row{index: i}, false
		if key, hasKey = appendKey(key[:0], e, j.On, isLeft); hasKey {
			if r.partners = j.partners[string(key)]; r.partners == nil {
				r.partners = &partners{}
				j.partners[string(key)] = r.partners
			}
			r.partners.hasLeft = r.partners.hasLeft || isLeft
			if !isLeft {
				r.partners.right = append(r.partners.right, i)
			}
		}
		j.names.note(e, isLeft)
		if isLeft {
			j.left = append(j.left, r)
		} else {
			j.right = append(j.right, r)
		}
	}
}

const none = -1

func (j *joining) write() error {
	for _, left := range j.left {
		var rights []int
		if left.partners != nil {
			rights = left.partners.right
		}
		if len(rights) > j.limits.Outputs {
			j.table.Reject(left.index, j.limits.TooManyOutputs())
			continue
		}
		if rights == nil && (j.Type == "left" || j.Type == "full") {
			rights = []int{none}
		}
		for _, right := range rights {
			if err := j.emit(left.index, right); err != nil {
				return err
			}
		}
	}
	for _, right := range j.right {
		if (j.Type == "right" || j.Type == "full") && (right.partners == nil || !right.partners.hasLeft) {
			if err := j.emit(none, right.index); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *joining) emit(left, right int) error {
	e := j.out.New()
	if left != none {
		e = j.out.Raw(j.table.Payload(left))
	}
	if right == none {
		return j.out.Emit(e)
	}
	fields := e.Adopt(j.table.Event(right).Root())
	if !j.Target.IsZero() {
		if e.Stored(j.Target).Kind() > event.Null {
			return fmt.Errorf("target: a left event already has %s", j.Target)
		}
		if err := e.Set(j.Target, fields); err != nil {
			return fmt.Errorf("target: %w", err)
		}
		return j.out.Emit(e)
	}
	for name, value := range fields.Fields() {
		if name == "" || !slices.ContainsFunc(j.On, func(p pair) bool { return p.shared == name }) {
			e.Root().Put(j.names.ofRight(name, j.RightPrefix), value)
		} else if left == none {
			e.Root().Put(name, value)
		}
	}
	return j.out.Emit(e)
}

// names knows the fields of both inputs, so that a right field has the same name in all of a window's results.
type names struct {
	left, right map[string]bool
	given       map[string]string
}

func (n *names) note(e *event.Event, isLeft bool) {
	if n.given == nil {
		n.left, n.right, n.given = map[string]bool{}, map[string]bool{}, map[string]string{}
	}
	side := n.right
	if isLeft {
		side = n.left
	}
	for name := range e.Root().Fields() {
		side[name] = true
	}
}

func (n *names) ofRight(name, prefix string) string {
	if !n.left[name] {
		return name
	}
	if n.given[name] == "" {
		free := prefix + name
		for n.left[free] || n.right[free] {
			free = prefix + free
		}
		n.given[name], n.right[free] = free, true
	}
	return n.given[name]
}

// pair is a setting: a key's field on each side.
type pair struct {
	left, right event.Ref
	shared      string // the name, if it is one top-level field on both sides
}

func (p *pair) UnmarshalText(text []byte) error {
	left, right, differ := strings.Cut(strings.Replace(string(text), "==", "=", 1), "=")
	if !differ {
		right = left
	}
	var leftErr, rightErr error
	p.left, leftErr = event.ParseRef(strings.TrimSpace(left))
	p.right, rightErr = event.ParseRef(strings.TrimSpace(right))
	if keys := p.left.Keys(); len(keys) == 1 && p.left.Equal(p.right) {
		p.shared = keys[0]
	}
	return errors.Join(leftErr, rightErr)
}

func (pair) Syntax() string { return "field or field = field" }

// appendKey takes each value as text, so that a database's 7 finds the "7" of a CSV file.
func appendKey(dst []byte, e *event.Event, on []pair, isLeft bool) (_ []byte, hasKey bool) {
	for _, p := range on {
		field := p.right
		if isLeft {
			field = p.left
		}
		v := e.Get(field)
		text := v.Text()
		if v.Kind() <= event.Null || strings.TrimSpace(text) == "" { // a CSV file has no other null
			return dst, false
		}
		if v.Kind() == event.Number && strings.ContainsAny(text, "-.eE") {
			if number, err := convert.ParseRat(text); err == nil {
				places, _ := number.FloatPrec()
				text = number.FloatString(places)
			}
		}
		dst = append(binary.AppendUvarint(dst, uint64(len(text))), text...)
	}
	return dst, true
}
