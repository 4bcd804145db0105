package jq

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/plugins/internal/script"
)

//go:embed prelude.jq
var prelude string

// expression is a parsed jq program, with the prelude before it and its costly operators guarded.
type expression struct {
	query     *gojq.Query
	trial     *gojq.Query // the same with checks in its loops; nil if it runs only in workers
	reach     *reach      // nil if it may use all of the payload
	direct    direct      // nil if it has no such form
	variables []string    // those of ours that it may use
	fetches   bool
	source    string
}

// UnmarshalText makes expression a type of setting.
func (x *expression) UnmarshalText(text []byte) error {
	source := string(text)
	query, err := gojq.Parse(source)
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		return fmt.Errorf("line %d: %w", 1+strings.Count(strings.TrimSuffix(source[:syntax.Offset], "\n"), "\n"), err)
	}
	if err != nil {
		return err
	}
	x.source, x.fetches, x.direct = source, strings.Contains(source, "fetch"), translate(query)
	if !x.fetches {
		x.reach = reachOf(query)
	}
	isBounded, hasDefinitions := true, false
	script.Each(query, func(q *gojq.Query) {
		isBounded, hasDefinitions = isBounded && !isUnbounded(q), hasDefinitions || q.FuncDefs != nil
	})
	if isBounded {
		trial, _ := gojq.Parse(source) // it parsed above
		script.Each(trial, checkLoops)
		if !hasDefinitions { // or del might be the user's own
			script.Each(trial, takeShortcuts)
		}
		x.trial = guarded(trial)
	}
	x.query = guarded(query)
	for _, name := range variableNames {
		if strings.Contains(source, name) {
			x.variables = append(x.variables, name)
		}
	}
	return nil
}

func guarded(query *gojq.Query) *gojq.Query {
	script.Each(query, guard)
	definitions, _ := gojq.Parse(prelude) // no test passes without it
	query.FuncDefs = append(definitions.FuncDefs, query.FuncDefs...)
	return query
}

// Syntax names the type in the reference pages.
func (expression) Syntax() string { return "jq" }

// guard sends through the prelude the operators with which one number in the data can
// claim gigabytes: "text" * .n, and .list[.n] = 1.
func guard(q *gojq.Query) {
	switch q.Op {
	case gojq.OpMul:
		if factor := q.Right.Term; factor != nil && factor.Type == gojq.TermTypeNumber && factor.SuffixList == nil { // the usual case needs no variables
			q.Left = piped(q.Left, &gojq.Query{Term: call("_check_repeat", &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeIdentity}}, q.Right)})
			return
		}
		*q = gojq.Query{FuncDefs: q.FuncDefs, Term: call("_times", q.Left, q.Right)}
	case gojq.OpUpdateMul:
		*q = gojq.Query{FuncDefs: q.FuncDefs, Term: call("_update_times", q.Left, q.Right)}
	case gojq.OpAssign, gojq.OpModify, gojq.OpUpdateAdd, gojq.OpUpdateSub, gojq.OpUpdateDiv, gojq.OpUpdateMod, gojq.OpUpdateAlt:
		// A path of plain names and [] reaches no further than the data does, and stays fast.
		if strings.ContainsAny(strings.ReplaceAll(q.Left.String(), "[]", ""), "[(") {
			q.Left = &gojq.Query{Term: call("_within_reach", q.Left)}
		}
	}
}

func call(name string, args ...*gojq.Query) *gojq.Term {
	return &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}
}
