package jq

import (
	"slices"
	"strconv"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/pkg/event"
)

// direct is an expression that works on the event's own tree, which spares making gojq's values and
// back. It covers the everyday forms that give at most one result, and changes nothing in its input.
//
// It returns nil for no result, and [unsure] wherever jq would fail or do something rare.
// gojq then runs the expression from its start, so errors and odd cases have one home.
type direct func(a *event.Arena, in *event.Value) *event.Value

var unsure = new(event.Value)

// Nothing here looks at the clock, so larger work is gojq's, which has the timeout.
const (
	maxJoinedBytes  = 1 << 20
	maxCopiedValues = 1 << 16
)

func isValue(v *event.Value) bool {
	return v != nil && v != unsure
}

func isTruthy(v *event.Value) bool {
	return v.Kind() > event.Bool || v.IsTrue()
}

// translator makes a direct expression from a query. The result is of no use once isBeyond is set.
type translator struct {
	constants *event.Arena
	isBeyond  bool
}

// translate returns nil for a query that needs gojq.
func translate(q *gojq.Query) direct {
	t := translator{constants: event.NewArena(event.DefaultLimits)}
	d := t.query(q)
	if !t.isBeyond {
		return d
	}
	return nil
}

func (t *translator) beyond() direct {
	t.isBeyond = true
	return nil
}

func (t *translator) query(q *gojq.Query) direct {
	switch {
	case q.Meta != nil || len(q.Imports)+len(q.FuncDefs)+len(q.Patterns) > 0:
		return t.beyond()
	case q.Term != nil:
		return t.suffixed(q.Term)
	case q.Left == nil:
		return t.beyond()
	case q.Op == gojq.OpAssign:
		return assign(t.keys(q.Left), t.query(q.Right))
	case q.Op == gojq.OpModify:
		return assign(t.keys(q.Left), pipe(t.query(q.Left), t.query(q.Right)))
	}
	left, right := t.query(q.Left), t.query(q.Right)
	switch q.Op {
	case gojq.OpPipe:
		return pipe(left, right)
	case gojq.OpAnd:
		return choose(left, pipe(right, truth), t.constant("false"))
	case gojq.OpOr:
		return choose(left, t.constant("true"), pipe(right, truth))
	case gojq.OpAlt:
		return alternative(left, right)
	}
	if operator := operators[q.Op]; operator != nil {
		return binary(left, right, operator)
	}
	return t.beyond()
}

func (t *translator) suffixed(term *gojq.Term) direct {
	d := t.term(term)
	for _, suffix := range term.SuffixList {
		if suffix.Index == nil {
			return t.beyond()
		}
		d = pipe(d, t.index(suffix.Index))
	}
	return d
}

func (t *translator) term(term *gojq.Term) direct {
	switch term.Type {
	case gojq.TermTypeIdentity:
		return identity
	case gojq.TermTypeIndex:
		return t.index(term.Index)
	case gojq.TermTypeNull:
		return t.constant("null")
	case gojq.TermTypeTrue:
		return t.constant("true")
	case gojq.TermTypeFalse:
		return t.constant("false")
	case gojq.TermTypeNumber:
		return t.number(term.Number)
	case gojq.TermTypeString:
		return t.text(term.Str)
	case gojq.TermTypeQuery:
		return t.query(term.Query)
	case gojq.TermTypeIf:
		return t.conditional(term.If)
	case gojq.TermTypeObject:
		return t.object(term.Object)
	case gojq.TermTypeArray:
		return array(each(commaSeparated(term.Array.Query), t.query))
	case gojq.TermTypeFunc:
		return t.call(term.Func)
	default:
		return t.beyond()
	}
}

func (t *translator) constant(json string) direct {
	v, _ := t.constants.Parse(json)
	return always(v)
}

// number takes those that gojq would write as they are: not 1.0 or 1e2.
func (t *translator) number(digits string) direct {
	f, _ := strconv.ParseFloat(digits, 64)
	if formatted, _ := gojq.Marshal(f); string(formatted) != digits {
		return t.beyond()
	}
	return t.constant(digits)
}

func (t *translator) text(s *gojq.String) direct {
	d := always(t.constants.NewString(s.Str))
	for _, part := range s.Queries {
		d = binary(d, pipe(t.query(part), toString), add)
	}
	return d
}

func (t *translator) index(index *gojq.Index) direct {
	if key, ok := keyOf(index); ok {
		return func(a *event.Arena, in *event.Value) *event.Value { return field(a, in, key) }
	}
	if index.Start != nil && !index.IsSlice && index.Start.Term != nil {
		if n, ok := smallInteger(index.Start.String()); ok {
			return element(int(n))
		}
	}
	return t.beyond()
}

func keyOf(index *gojq.Index) (string, bool) {
	s := index.Str
	if q := index.Start; q != nil && !index.IsSlice && q.FuncDefs == nil && q.Term != nil && q.Term.Type == gojq.TermTypeString && q.Term.SuffixList == nil {
		s = q.Term.Str
	}
	if s != nil {
		return s.Str, s.Queries == nil
	}
	return index.Name, index.Name != ""
}

// keys reads a path such as .a.b.
func (t *translator) keys(q *gojq.Query) (keys []string) {
	if q.FuncDefs != nil || q.Term == nil || q.Term.Type != gojq.TermTypeIndex {
		t.beyond()
		return nil
	}
	for _, suffix := range append([]*gojq.Suffix{{Index: q.Term.Index}}, q.Term.SuffixList...) {
		key, isKey := "", false
		if suffix.Index != nil {
			key, isKey = keyOf(suffix.Index)
		}
		keys, t.isBeyond = append(keys, key), t.isBeyond || !isKey
	}
	return keys
}

func (t *translator) conditional(c *gojq.If) direct {
	otherwise := identity
	if c.Else != nil {
		otherwise = t.query(c.Else)
	}
	for _, branch := range slices.Backward(c.Elif) {
		otherwise = choose(t.query(branch.Cond), t.query(branch.Then), otherwise)
	}
	return choose(t.query(c.Cond), t.query(c.Then), otherwise)
}

func (t *translator) object(o *gojq.Object) direct {
	var keys []string
	var values []direct
	for _, entry := range o.KeyVals {
		index := &gojq.Index{Name: entry.Key, Str: entry.KeyString}
		key, isKey := keyOf(index)
		if !isKey || entry.Key != "" && entry.Key[0] == '$' {
			return t.beyond()
		}
		keys = append(keys, key)
		if entry.Val == nil {
			values = append(values, t.index(index))
		} else {
			values = append(values, t.query(entry.Val))
		}
	}
	return object(keys, values)
}

func (t *translator) call(f *gojq.Func) direct {
	switch {
	case len(f.Args) == 0 && builtins[f.Name] != nil:
		return builtins[f.Name]
	case len(f.Args) != 1:
		return t.beyond()
	case f.Name == "select":
		return choose(t.query(f.Args[0]), identity, always(nil))
	case f.Name == "del":
		return remove(each(commaSeparated(f.Args[0]), t.keys))
	case builtinsOfOne[f.Name] != nil:
		return binary(identity, t.query(f.Args[0]), builtinsOfOne[f.Name])
	default:
		return t.beyond()
	}
}

func commaSeparated(q *gojq.Query) []*gojq.Query {
	switch {
	case q == nil:
		return nil
	case q.Op == gojq.OpComma && q.FuncDefs == nil:
		return append(commaSeparated(q.Left), commaSeparated(q.Right)...)
	default:
		return []*gojq.Query{q}
	}
}

func each[T any](queries []*gojq.Query, translate func(*gojq.Query) T) (all []T) {
	for _, q := range queries {
		all = append(all, translate(q))
	}
	return all
}
