package logstash

import (
	"regexp"
	"sync"
)

// Variable finds each ${NAME} and ${NAME:default}. Its groups are the name, and the default with its colon.
var Variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{([A-Za-z_.][\w.]*)(:[^}]*)?\}`) })

// WithDefaults replaces each variable that has a default by that.
func WithDefaults(text string) string {
	return Variable().ReplaceAllStringFunc(text, func(match string) string {
		if fallback := Variable().FindStringSubmatch(match)[2]; fallback != "" {
			return fallback[1:]
		}
		return match
	})
}
