package studio

import (
	"regexp"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/tool/trace"
)

const hidden = "***"

// concealer hides the secrets that a pipeline's nodes have declared, and those that only look like secrets.
type concealer struct {
	redact func(string) string
}

// concealerOf takes a nil pipeline too.
func concealerOf(p *pipeline.Pipeline) concealer {
	if p == nil {
		return concealer{redact: func(text string) string { return text }}
	}
	return concealer{redact: p.Redactor()}
}

var (
	// Its groups are the scheme, the host and all that follows.
	anyURL = regexp.MustCompile("(\\w+://)(?:\\S*@)?([^\\s/?;\"'`]*)([^\\s\"'`]*)")
	// A setting that starts with a login, which may lack its scheme or hold a space. Its group is the scheme.
	leadingLogin = regexp.MustCompile(`^(\w+://)?[\w.-]+:[^\s/][^/\n]*@`)
	// name=value, or a name with a quoted value as JSON and programs write it. A placeholder or a regular expression is no value.
	namedValue = regexp.MustCompile(`([\w-]+)(?:=([^\s,&;"'%$(\[\\=][^\s&;"']*)|["']?\s*[:=]\s*["']([^"'%$][^"']*))`)
)

// hideInMessage is for findings, errors and the reasons of failures.
func (c concealer) hideInMessage(text string) string {
	return hideLikely(c.redact(text))
}

// hideLikely hides logins, and what a name such as token or password stands before. A server's answer may quote those.
func hideLikely(text string) string {
	if strings.Contains(text, "://") {
		text = anyURL.ReplaceAllStringFunc(text, hideLogin)
	}
	return namedValue.ReplaceAllStringFunc(text, hideNamedValue)
}

func hideNamedValue(pair string) string {
	groups := namedValue.FindStringSubmatch(pair)
	name, value := groups[1], groups[2]+groups[3]
	start := strings.TrimSuffix(pair, value)
	switch {
	case looksSecret(name) && strings.HasSuffix(value, `\`): // which escapes the quote that follows
		return start + hidden + `\`
	case looksSecret(name):
		return start + hidden
	case groups[3] != "": // a quoted text may hold further pairs
		return start + namedValue.ReplaceAllStringFunc(value, hideNamedValue)
	default:
		return pair
	}
}

func looksSecret(name string) bool {
	return config.LooksSecret(name) || config.LooksSecret(name+"=")
}

// hideInDeliveries hides what the sinks' settings have put into a trace, such as the token in a URL or a body. The event itself stays as it is.
func hideInDeliveries(one *trace.Trace) {
	for _, d := range deliveriesOf(one.Visit) {
		for ; d != nil; d = d.Next {
			d.Rejection = hideLikely(d.Rejection)
			for name, value := range d.Writes {
				if value != d.Payload {
					d.Writes[name] = concealerOf(nil).hideInSetting(value) // the sink has hidden those that it knows
				}
			}
		}
	}
}

// hideLogin leaves only the host of a URL that has a user or a token. One whose secrets are all variables stays whole.
func hideLogin(url string) string {
	if !config.HasLogin(variableLogin.ReplaceAllString(url, "")) {
		return url
	}
	groups := anyURL.FindStringSubmatch(url)
	if rest := groups[1] + groups[2] + groups[3]; !config.HasLogin(rest) {
		return groups[1] + hidden + "@" + groups[2] + groups[3]
	}
	return groups[1] + groups[2] + "/" + hidden
}

var variableLogin = regexp.MustCompile(`[\w.${}-]+:\$\{\w+\}@|[\w-]+=\$\{\w+\}`)

// hideInSetting also hides the default of a variable such as TOKEN, and a login that is no URL.
func (c concealer) hideInSetting(text string) string {
	text = config.Reference.ReplaceAllStringFunc(text, func(reference string) string {
		if groups := config.Reference.FindStringSubmatch(reference); len(groups[2]) > len(":") && config.LooksSecret(groups[1]) {
			return "${" + groups[1] + ":" + hidden + "}"
		}
		return reference
	})
	if login := leadingLogin.FindStringSubmatch(text); login != nil && !variableLogin.MatchString(login[0]) {
		text = login[1] + hidden + "@" + text[len(login[0]):]
	}
	return c.hideInMessage(text)
}

// isPlainReference reports whether a text is one ${NAME}, without a default.
func isPlainReference(text string) bool {
	groups := config.Reference.FindStringSubmatch(text)
	return groups != nil && groups[0] == text && groups[2] == ""
}
