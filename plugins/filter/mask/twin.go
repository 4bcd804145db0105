package mask

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// hasTwin looks for a field that no rule names, and that was probably meant by an absent one.
// An optional field is often absent, so for it only another spelling of its own path counts.
func (f filter) hasTwin(e *event.Event, r *rule) bool {
	return r.letters != "" && f.hasRespelt(e, e.Root(), r.letters) || !r.isOptional && f.hasNear(e.Root(), r.name())
}

// lettersOf is what [user][card_no], User.CardNo and "user card no " have in common.
func lettersOf(field event.Ref) string {
	return strings.Map(fold, strings.Join(field.Keys(), ""))
}

func fold(r rune) rune {
	if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
		return -1
	}
	return unicode.ToLower(r)
}

func (f filter) hasRespelt(e *event.Event, v *event.Value, letters string) bool {
	if letters == "" {
		return !slices.ContainsFunc(f, func(r rule) bool { return e.Stored(r.field) == v })
	}
	for key, inner := range v.Fields() {
		if rest, fits := cutLetters(letters, key); fits && f.hasRespelt(e, inner, rest) {
			return true
		}
	}
	return false
}

func cutLetters(letters, key string) (rest string, fits bool) {
	for _, r := range key {
		if r = fold(r); r >= 0 {
			first, size := utf8.DecodeRuneInString(letters)
			if letters = letters[size:]; first != r {
				return "", false
			}
		}
	}
	return letters, true
}

func (f filter) hasNear(v *event.Value, name string) bool {
	for key, inner := range v.Fields() {
		_, isNear := config.Nearest(name, []string{key})
		if isNear && (key == name || !slices.ContainsFunc(f, func(r rule) bool { return r.name() == key })) || f.hasNear(inner, name) {
			return true
		}
	}
	for _, element := range v.Elements() {
		if f.hasNear(element, name) {
			return true
		}
	}
	return false
}
