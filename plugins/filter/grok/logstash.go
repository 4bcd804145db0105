package grok

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/numastash/numastash/pkg/lang/logstash"
)

func fromLogstash(d *logstash.Draft) {
	if d.Text("break_on_match") == "false" {
		d.Default("last_pattern_decides", "true")
	}
	references := &referenceRewriter{draft: d}
	for _, name := range []string{"match", "pattern_definitions"} {
		if o := d.Find(name); o != nil {
			o.Value = o.Value.MapTexts(references.inText)
		}
	}
	importPatternFiles(d)
}

// logstashReference finds an escaped character, or a pattern's name, its capture, its own definition and what Logstash passes over.
var logstashReference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\.|%\{([A-Za-z_]\w*)(?::([-@\[\]\w:.]+))?(=(?:[^{}\\]|\\.|\{(?:[^{}]|\{[^{}]*\})*\})+)?[^}]*\}`)
})

// referenceRewriter writes each %{…} as Logstash understands it, since ours know more types and more letters in a name.
type referenceRewriter struct {
	draft *logstash.Draft
}

func (r *referenceRewriter) inText(_ string, v logstash.Value) logstash.Value {
	v.Text = logstashReference().ReplaceAllStringFunc(v.Text, r.rewrite)
	return v
}

func (r *referenceRewriter) rewrite(written string) string {
	groups := logstashReference().FindStringSubmatch(written)
	name, capture, definition := groups[1], groups[2], groups[3]
	if name == "" || strings.Contains(written, "${") {
		return written
	}
	parts := []string{name}
	field, typeName, _ := strings.Cut(capture, ":")
	if surplus := strings.Count(field, "]") - strings.Count(field, "["); surplus > 0 { // Logstash fails only once such a pattern matches
		field = strings.TrimSuffix(field, strings.Repeat("]", surplus))
	}
	if field != "" {
		parts = append(parts, field)
	}
	if field != "" && (typeName == "int" || typeName == "float") {
		parts = append(parts, typeName)
	}
	meant := "%{" + strings.Join(parts, ":") + definition + "}"
	if meant != written {
		r.draft.Note(fmt.Sprintf("Logstash reads %.100s as %.100s, so that is written", written, meant))
	}
	return meant
}
