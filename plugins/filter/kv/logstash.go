package kv

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

// fromLogstash spells out each set of characters that has two readings. Logstash's is that of a regular expression's class.
func fromLogstash(d *logstash.Draft) {
	for _, name := range []string{"field_split", "value_split", "trim_key", "trim_value", "remove_char_key", "remove_char_value"} {
		o := d.Find(name)
		if o == nil || !isAmbiguous(o.Value.Text) || strings.Contains(o.Value.Text, "${") {
			continue
		}
		if set := parseClass(o.Value.Text); set != nil {
			meant := spell(set)
			d.Note(fmt.Sprintf("Logstash reads %s => %q as the class [%s], so that is written", name, o.Value.Text, meant))
			o.Value.Text = meant
		}
	}
}

func spell(set syntax.Set) string {
	var text strings.Builder
	for _, span := range set {
		if span.Hi-span.Lo > 1 {
			text.WriteString(spellRune(span.Lo) + "-" + spellRune(span.Hi))
			continue
		}
		for r := span.Lo; r <= span.Hi; r++ {
			text.WriteString(spellRune(r))
		}
	}
	return text.String()
}

func spellRune(r rune) string {
	switch {
	case unicode.IsLetter(r) || unicode.IsDigit(r):
		return string(r)
	case '!' <= r && r <= '~':
		return `\` + string(r)
	default:
		return fmt.Sprintf(`\u{%X}`, r)
	}
}
