package database

import (
	"slices"
	"strings"
)

// The words between which a comparison stands alone.
var (
	beforeCondition = []string{"WHERE", "AND", "OR", "("}
	afterCondition  = []string{"AND", "OR", "ORDER", "GROUP", "HAVING", "WINDOW", "UNION", "INTERSECT", "EXCEPT", "MINUS", "FOR", "OPTION", ";"}
)

// AskingForNulls turns each "column > :parameter" of a statement into "column IS NULL", and reports whether it found one.
// The comparison may be >=, and the parameter part of an expression.
func (d *Database) AskingForNulls(text, parameter string) (changed string, found bool) {
	var words []string // in upper case, without spaces and comments
	var ends []int
	for at := 0; at < len(text); {
		token, isComment := d.token(text[at:])
		if token == "" {
			return "", false
		}
		at += len(token)
		if !isComment && strings.TrimSpace(token) != "" {
			words, ends = append(words, strings.ToUpper(token)), append(ends, at)
		}
	}
	copied := 0
	for i := 0; i < len(words); i++ {
		if words[i] != ">" || !endsWithLoneColumn(words[:i]) {
			continue
		}
		end := i + conditionLength(words[i:])
		if slices.Contains(words[i:end], strings.ToUpper(":"+parameter)) {
			changed += text[copied:ends[i-1]] + " IS NULL "
			copied, i, found = ends[end-1], end, true
		}
	}
	return changed + text[copied:], found
}

// endsWithLoneColumn reports whether the last words are a name such as t.id, with which a condition starts.
func endsWithLoneColumn(words []string) bool {
	for len(words) >= 2 {
		name, before := words[len(words)-1], words[len(words)-2]
		if wordLength(name, "") == 0 && !strings.ContainsAny(name[:1], "\"`[") {
			return false
		}
		if before != "." {
			return slices.Contains(beforeCondition, before)
		}
		words = words[:len(words)-2]
	}
	return false
}

func conditionLength(words []string) int {
	depth := 0
	for i, word := range words {
		switch word {
		case "(", "CASE":
			depth++
		case ")", "END":
			depth--
		}
		if depth < 0 || depth == 0 && slices.Contains(afterCondition, word) {
			return i
		}
	}
	return len(words)
}
