package config

import (
	"cmp"
	"log/slog"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/numastash/numastash/pkg/event"
)

// secret is one form of a hidden value.
type secret struct {
	text, standIn string
}

var secretName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)passw|passphrase|pass$|pwd|_pw$|(^|_)salt$|secret|token|authoriz|auth$|credential|cookie|signature|(api|access|private|_)-?key|-key$|\b(key|sig|code|p|pw|pass)=`)
})

// LooksSecret reports whether the name of a variable, header or parameter suggests that its value is a secret.
func LooksSecret(name string) bool {
	return secretName().MatchString(name)
}

// tokenInURL finds an id and its token, as in /bot123:TOKEN/, a webhook, whose address is its password, and a key that is not called one.
var tokenInURL = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[^?]*(://[^/?]+/([^/:,?]+/)*\w*\d:\w|://hooks\.[^/]+/\w|/webhook\w*/\w)|[?&](appid|auth)=`)
})

// HasLogin reports whether a URL names a user, or has a secret in its path or query.
func HasLogin(url string) bool {
	address, query, _ := strings.Cut(url, "?")
	return strings.Contains(address, "://") && (strings.Contains(address, "@") || tokenInURL().MatchString(url) || LooksSecret(query))
}

// Hiding a shorter value would garble every message and protect nothing.
const minSecretLength = 4

// Hide makes a value a secret, which [Variables.Redact] replaces with ${name}.
func (v *Variables) Hide(name, value string) {
	if len(value) < minSecretLength {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	secrets := slices.Clone(v.secrets)
	for _, form := range []string{value, unquote(strconv.Quote(value)), unquote(string(event.AppendQuoted(nil, value)))} {
		secrets = append(secrets, secret{form, "${" + name + "}"})
	}
	slices.SortStableFunc(secrets, func(a, b secret) int { return cmp.Or(len(b.text)-len(a.text), strings.Compare(a.text, b.text)) })
	v.secrets = slices.CompactFunc(secrets, func(a, b secret) bool { return a.text == b.text })
}

// HasSecrets reports whether [Variables.Redact] has anything to hide so far.
func (v *Variables) HasSecrets() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.secrets != nil
}

// Redact replaces each secret in a text with ${NAME}, also one that is escaped, or that a message has cut short.
func (v *Variables) Redact(text string) string {
	v.mu.Lock()
	secrets := v.secrets
	v.mu.Unlock()
	var clean strings.Builder
	copied := 0
	for at := 0; at < len(text) && secrets != nil; {
		length, standIn := secretAt(text[:at], text[at:], secrets)
		if length > 0 {
			clean.WriteString(text[copied:at] + standIn)
			copied = at + length
		}
		at += max(length, 1)
	}
	return clean.String() + text[copied:]
}

// secretAt finds the longest secret that text starts with.
func secretAt(before, text string, secrets []secret) (length int, standIn string) {
	for _, s := range secrets {
		n, missing := matchEscaped(text, s.text)
		if len(s.text)-missing >= minSecretLength && n >= length && (missing == 0 || isCut(before, text[:n], text[n:])) {
			length, standIn = n, s.standIn
		}
	}
	return length, standIn
}

// isCut reports whether a message may have dropped what follows start: jq does so before an
// ellipsis, and %.20q and the like at the end of a long quotation.
func isCut(before, start, after string) bool {
	const shortestCut = 20
	if strings.HasPrefix(after, `"`) {
		near := strings.ReplaceAll(before[max(0, len(before)-2*shortestCut):], `\"`, "'")
		return len(near)-1-strings.LastIndexByte(near, '"')+len(start) >= shortestCut
	}
	// The space before an ellipsis may be the secret's next character too.
	return strings.HasPrefix(strings.TrimPrefix(after, " "), "...")
}

// RedactError is [Variables.Redact] for an error, which stays the same error to [errors.Is].
func (v *Variables) RedactError(err error) error {
	if err == nil {
		return nil
	}
	return &redacted{text: v.Redact(err.Error()), cause: err}
}

type redacted struct {
	text  string
	cause error
}

func (r *redacted) Error() string { return r.text }
func (r *redacted) Unwrap() error { return r.cause }

// Secret is a setting that never shows in a log or an error. It may come from a file, as <NAME>_FILE.
type Secret string

const hidden = "(secret)"

// String hides the value; string(s) gives it.
func (Secret) String() string { return hidden }

// GoString hides the value.
func (Secret) GoString() string { return hidden }

// LogValue hides the value.
func (Secret) LogValue() slog.Value { return slog.StringValue(hidden) }

// MarshalText hides the value.
func (Secret) MarshalText() ([]byte, error) { return []byte(hidden), nil }

// SettingType describes the type.
func (Secret) SettingType() Type { return Type{Kind: KindSecret, Name: "secret"} }
