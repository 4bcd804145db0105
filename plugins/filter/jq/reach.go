package jq

import (
	"slices"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/script"
)

// reach is the top-level fields that an expression can see or change. gojq is given only those,
// since to make its values costs more than most expressions do.
type reach struct {
	keys []string
	// keepsRest says that each result is the payload with changes, and so has all its other fields.
	keepsRest bool
	// isCaught is set while a catch could see an error, whose text may show the whole payload.
	isCaught bool
}

// reachOf returns nil for a query that may use all of the payload.
func reachOf(q *gojq.Query) *reach {
	if r := new(reach); r.reads(q) {
		return r
	}
	if r := (&reach{keepsRest: true}); r.keeps(q) {
		return r
	}
	return nil
}

// reads reports whether a query takes from its input only fields that it names, and never gives that input itself.
func (r *reach) reads(q *gojq.Query) bool {
	switch {
	case q == nil: // a part that was left out
		return true
	case !isPlain(q):
		return false
	case q.Term != nil:
		return r.readsTerm(q.Term)
	case q.Op == gojq.OpPipe && q.Patterns == nil:
		return r.reads(q.Left) || r.keeps(q.Left) && r.reads(q.Right)
	default:
		return !isAssignment(q.Op) && r.readsAll(q.Left, q.Right)
	}
}

func (r *reach) readsAll(queries ...*gojq.Query) bool {
	return !slices.ContainsFunc(queries, func(q *gojq.Query) bool { return !r.reads(q) })
}

func (r *reach) readsText(s *gojq.String) bool {
	return s == nil || r.readsAll(s.Queries...)
}

func (r *reach) readsTerm(t *gojq.Term) bool {
	for _, suffix := range t.SuffixList {
		if index := suffix.Index; index != nil && (!r.readsText(index.Str) || !r.readsAll(index.Start, index.End)) {
			return false
		}
	}
	switch t.Type {
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber:
		return true
	case gojq.TermTypeIndex:
		return r.names(t.Index)
	case gojq.TermTypeString, gojq.TermTypeFormat:
		return t.Str != nil && r.readsText(t.Str)
	case gojq.TermTypeQuery:
		return r.reads(t.Query)
	case gojq.TermTypeUnary:
		return r.readsTerm(t.Unary.Term)
	case gojq.TermTypeArray:
		return r.reads(t.Array.Query)
	case gojq.TermTypeObject:
		return !slices.ContainsFunc(t.Object.KeyVals, func(entry *gojq.ObjectKeyVal) bool { return !r.readsEntry(entry) })
	case gojq.TermTypeIf:
		return t.If.Else != nil && r.chooses(t.If, r.reads)
	case gojq.TermTypeTry:
		defer func(was bool) { r.isCaught = was }(r.isCaught)
		r.isCaught = r.isCaught || t.Try.Catch != nil
		return r.reads(t.Try.Body)
	case gojq.TermTypeReduce:
		return arePlain(t.Reduce.Patterns) && r.readsAll(t.Reduce.Query, t.Reduce.Start)
	case gojq.TermTypeFunc:
		return r.readsCall(t.Func)
	default:
		return false
	}
}

func (r *reach) readsEntry(entry *gojq.ObjectKeyVal) bool {
	if entry.Val != nil {
		return r.readsText(entry.KeyString) && r.readsAll(entry.KeyQuery, entry.Val)
	}
	return entry.Key != "" && entry.Key[0] == '$' || r.names(&gojq.Index{Name: entry.Key, Str: entry.KeyString})
}

func (r *reach) readsCall(f *gojq.Func) bool {
	switch {
	case len(f.Args) == 0:
		return f.Name[0] == '$' || f.Name == "empty" || f.Name == "now"
	case len(f.Args) == 1 && f.Name == "has":
		return r.names(&gojq.Index{Start: f.Args[0]})
	default:
		return false
	}
}

func (r *reach) names(index *gojq.Index) bool {
	key, isKey := keyOf(index)
	if isKey && !slices.Contains(r.keys, key) {
		r.keys = append(r.keys, key)
	}
	return isKey
}

// chooses reports whether the conditions only read, and each branch is of a kind.
func (r *reach) chooses(c *gojq.If, isOfKind func(*gojq.Query) bool) bool {
	for _, branch := range c.Elif {
		if !r.reads(branch.Cond) || !isOfKind(branch.Then) {
			return false
		}
	}
	return r.reads(c.Cond) && isOfKind(c.Then) && (c.Else == nil || isOfKind(c.Else))
}

// keeps reports whether each result of a query is its input, with changes only to fields that it names.
func (r *reach) keeps(q *gojq.Query) bool {
	switch {
	case !isPlain(q) || r.isCaught:
		return false
	case q.Term != nil:
		return q.Term.SuffixList == nil && r.keepsTerm(q.Term)
	case q.Op == gojq.OpPipe && q.Patterns == nil, q.Op == gojq.OpComma:
		return r.keeps(q.Left) && r.keeps(q.Right)
	case q.Op == gojq.OpPipe:
		return r.reads(q.Left) && r.keeps(q.Right)
	case q.Op == gojq.OpAdd:
		return r.keeps(q.Left) && r.adds(q.Right)
	case q.Op == gojq.OpModify:
		return r.reads(q.Left)
	default:
		return isAssignment(q.Op) && r.readsAll(q.Left, q.Right)
	}
}

func (r *reach) keepsTerm(t *gojq.Term) bool {
	switch t.Type {
	case gojq.TermTypeIdentity:
		return true
	case gojq.TermTypeQuery:
		return r.keeps(t.Query)
	case gojq.TermTypeIf:
		return r.chooses(t.If, r.keeps)
	case gojq.TermTypeFunc:
		args := t.Func.Args
		return len(args) == 0 && t.Func.Name == "empty" || len(args) == 1 && (t.Func.Name == "select" || t.Func.Name == "del") && r.reads(args[0])
	default:
		return false
	}
}

// adds reports whether a query is an object that only reads, and whose keys are written out.
func (r *reach) adds(q *gojq.Query) bool {
	if q.Term == nil || q.Term.Object == nil || q.Term.SuffixList != nil || !r.reads(q) {
		return false
	}
	return !slices.ContainsFunc(q.Term.Object.KeyVals, func(entry *gojq.ObjectKeyVal) bool {
		return entry.Key != "" && entry.Key[0] == '$' || !r.names(&gojq.Index{Name: entry.Key, Str: entry.KeyString})
	})
}

// isPlain rules out definitions, which could give a built-in's name another meaning.
func isPlain(q *gojq.Query) bool {
	return q.FuncDefs == nil && (q.Term != nil || q.Left != nil) && arePlain(q.Patterns)
}

func arePlain(patterns []*gojq.Pattern) bool {
	hasQuery := false
	script.Each(patterns, func(*gojq.Query) { hasQuery = true })
	return !hasQuery
}

func isAssignment(op gojq.Operator) bool {
	return slices.Contains([]gojq.Operator{
		gojq.OpAssign, gojq.OpModify, gojq.OpUpdateAdd, gojq.OpUpdateSub, gojq.OpUpdateMul, gojq.OpUpdateDiv, gojq.OpUpdateMod, gojq.OpUpdateAlt,
	}, op)
}

// tryWithinReach is [filter.try] on the fields that the expression can reach. It reports
// whether it has an answer. Anything unusual, an error too, is for a run on the whole payload.
func (f *filter) tryWithinReach(e *event.Event, inputs []*event.Value, t terms) (answer, bool) {
	r, payload := f.Expression.reach, inputs[0]
	if r == nil || r.keepsRest && t.Labels || payload.Kind() != event.Object || !e.IsUTF8() {
		return answer{}, false
	}
	reached := e.NewObject()
	for _, key := range r.keys {
		if v := payload.Field(key); v != nil {
			reached.Put(key, v)
		}
	}
	t.Labels = true // what equals the reached fields need not equal the payload
	a, err := f.try(e.Arena, append([]*event.Value{reached}, inputs[1:]...), t)
	if err != nil || a.metInvalidUTF8 {
		return answer{}, false
	}
	for _, result := range a.results {
		if r.keepsRest && !r.putRest(result, payload, len(a.results)) {
			return answer{}, false
		}
	}
	a.isUnchanged = f.Mode == "map" && len(a.results) == 1 && sameValue(payload, a.results[0])
	s := sorter{arena: e.Arena, budget: t.MaxRecordBytes}
	for i := 0; i < len(a.results) && r.keepsRest && !a.isUnchanged; i++ {
		if a.results[i] = s.sorted(a.results[i]); a.results[i] == nil {
			return answer{}, false
		}
	}
	return a, true
}

// putRest gives one of so many results the payload's other fields, unless all together would be a large job.
func (r *reach) putRest(result, payload *event.Value, results int) bool {
	if results*payload.Len() > maxCopiedValues {
		return false
	}
	for key, v := range payload.Fields() {
		if !slices.Contains(r.keys, key) {
			result.Put(key, v)
		}
	}
	return true
}
