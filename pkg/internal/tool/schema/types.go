package schema

import (
	"encoding/json"
	"regexp"
	"strings"
	"unicode"

	"github.com/numastash/numastash/pkg/config"
)

// ofType accepts each way in which package config reads a type.
func ofType(t config.Type) *schema {
	switch t.Kind {
	case config.KindText, config.KindSecret:
		return text()
	case config.KindBoolean:
		return spelt("true or false", inAnyCase("true", "false", "t", "f", "1", "0"), "boolean", "integer", "string")
	case config.KindInteger:
		return spelt("a whole number", `[-+]?\d+`, "integer", "string")
	case config.KindNumber:
		return spelt("a number", `[-+]?[\d.]+([eE][-+]?\d+)?`, "number", "string")
	case config.KindDuration:
		return duration(t.Unit)
	case config.KindChoice:
		return choice(t.Choices)
	case config.KindList:
		return list(*t.Item)
	case config.KindMap:
		pairs := &schema{Type: []string{"array"}}
		return anyOf(mapOf(ofType(*t.Item)), pairs, collectionAsText())
	case config.KindStruct:
		return structure(t.Fields)
	case config.KindUnion:
		union := anyOf()
		for _, alternative := range t.Alternatives {
			union.AnyOf = append(union.AnyOf, ofType(alternative))
		}
		return union
	default:
		return &schema{}
	}
}

// text is any scalar, since a setting reads what is written, whatever YAML takes it for.
func text() *schema {
	return &schema{Type: []string{"string", "number", "boolean"}}
}

// spelt is a value that may also be in quotes, or come from a variable.
func spelt(what, pattern string, types ...string) *schema {
	return &schema{Type: types, Pattern: `^\s*(` + pattern + `)\s*$|\$\{`, PatternError: "This takes " + what + "."}
}

func duration(unit string) *schema {
	const what = "a duration such as 500ms or 30s"
	const withUnits = `[-+]?([\d.]+([nuµmNUM]?[sS]|[mMhH]))+`
	if unit != "" {
		return spelt(what, withUnits+`|[-+]?[\d.]+`, "string", "number")
	}
	return anyOf(spelt(what, withUnits+"|0", "string"), &schema{Enum: []json.RawMessage{marshal(0)}})
}

// choice has the words twice: an editor offers those of the enum, and the pattern lets their other spellings pass.
func choice(words []string) *schema {
	offered := &schema{}
	for _, word := range words {
		offered.Enum = append(offered.Enum, asYAML(word))
	}
	return anyOf(offered, spelt("one of "+strings.Join(words, ", "), inAnyCase(words...), "string"))
}

// asYAML is the value that a text without quotes has.
func asYAML(written string) json.RawMessage {
	if json.Valid([]byte(written)) && !strings.HasPrefix(written, `"`) {
		return json.RawMessage(written)
	}
	return marshal(written)
}

// inAnyCase does without (?i), which JSON Schema's patterns lack.
func inAnyCase(words ...string) string {
	var alternatives []string
	for _, word := range words {
		var pattern strings.Builder
		for _, r := range regexp.QuoteMeta(word) {
			if unicode.IsLetter(r) {
				pattern.WriteString("[" + string(r) + string(unicode.ToUpper(r)) + "]")
			} else {
				pattern.WriteRune(r)
			}
		}
		alternatives = append(alternatives, pattern.String())
	}
	return strings.Join(alternatives, "|")
}

func list(item config.Type) *schema {
	switch {
	case item.Name == stepsType:
		return anyOf(ref(someSteps), collectionAsText())
	case item.Kind == config.KindText:
		return &schema{Type: append([]string{"array"}, text().Type...), Items: text()}
	case item.Kind == config.KindStruct:
		return anyOf(arrayOf(ofType(item)), ofType(item))
	default:
		return anyOf(arrayOf(ofType(item)), ofType(item), collectionAsText())
	}
}

// collectionAsText is a list or map in quotes, or in a variable.
func collectionAsText() *schema {
	return &schema{Type: []string{"string"}, Pattern: `[\[{:]|^\s*-\s`, PatternError: "This takes a list or a map."}
}

func structure(fields []config.Option) *schema {
	if fields == nil { // it reads itself
		return &schema{}
	}
	s := object(map[string]*schema{})
	for _, field := range fields {
		s.Properties[nameOf(field)] = ofType(field.Type).described(field.Description)
	}
	return s
}
