package jq

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/itchyny/gojq"

	"github.com/numastash/numastash/plugins/internal/script"
)

// gojq spends most of a short expression's time on finding paths, and on built-ins that are written in jq. The functions
// here take only the usual case, and otherwise give null, upon which gojq's own do the work.

// takeShortcuts rewrites |= and del where their paths are written out, as .a.b is.
func takeShortcuts(q *gojq.Query) {
	var t translator
	switch {
	case q.Op == gojq.OpModify:
		if t.keys(q.Left); !t.isBeyond {
			*q = *filled(fmt.Sprintf("(label $_first | %[1]s = (%[1]s | _hole) | ., break $_first) // del(%[1]s)", q.Left), q.Right)
		}
	case q.Term != nil && q.Term.SuffixList == nil && q.Term.Func != nil && q.Term.Func.Name == "del" && len(q.Term.Func.Args) == 1:
		if paths := each(commaSeparated(q.Term.Func.Args[0]), t.keys); !t.isBeyond && !overlap(paths) {
			written, _ := json.Marshal(paths) // they are texts
			*q = *filled(fmt.Sprintf("_without(%s) // _hole", written), &gojq.Query{Term: q.Term})
		}
	}
}

// overlap reports whether a path leads into another's field, which gojq would follow although that is removed.
func overlap(paths [][]string) bool {
	return slices.ContainsFunc(paths, func(outer []string) bool {
		return slices.ContainsFunc(paths, func(inner []string) bool { return len(outer) < len(inner) && slices.Equal(outer, inner[:len(outer)]) })
	})
}

// filled puts a query into a template, in place of _hole.
func filled(template string, inner *gojq.Query) *gojq.Query {
	q, _ := gojq.Parse("(" + template + ")") // it is ours, apart from a path
	script.Each(q, func(q *gojq.Query) {
		if q.Term != nil && q.Term.Func != nil && q.Term.Func.Name == "_hole" {
			q.Term = &gojq.Term{Type: gojq.TermTypeQuery, Query: inner}
		}
	})
	return q
}

func without(input any, args []any) any {
	for _, path := range args[0].([]any) {
		if input = withoutField(input, path.([]any)); input == nil {
			break
		}
	}
	return input
}

func withoutField(input any, path []any) any {
	object, ok := input.(map[string]any)
	if !ok {
		return nil
	}
	key := path[0].(string)
	if _, has := object[key]; !has {
		return input // as gojq does, and path() can tell it from a copy
	}
	rest := maps.Clone(object)
	if len(path) == 1 {
		delete(rest, key)
	} else if rest[key] = withoutField(object[key], path[1:]); rest[key] == nil {
		return nil
	}
	return rest
}

func toEntries(input any, _ []any) any {
	object, ok := input.(map[string]any)
	if !ok {
		return nil
	}
	entries := make([]any, len(object))
	for i, key := range sortedKeys(object) {
		entries[i] = map[string]any{"key": key, "value": object[key]}
	}
	return entries
}

func fromEntries(input any, _ []any) any {
	entries, ok := input.([]any)
	if !ok {
		return nil
	}
	object := make(map[string]any, len(entries))
	for _, element := range entries {
		entry, _ := element.(map[string]any)
		key, hasKey := entry["key"].(string)
		value, hasValue := entry["value"]
		if !hasKey || !hasValue {
			return nil
		}
		object[key] = value
	}
	return object
}
