package config

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Variables are one container's environment. They remember which names were read and
// which values are secret.
type Variables struct {
	declared map[string]string // written for this container, so an unknown name is a mistake
	ambient  map[string]string // a process's environment, which holds other programs' names too

	mu       sync.Mutex
	read     map[string]bool
	secrets  map[string]string // value → the text that stands for it
	redactor *strings.Replacer
}

// NewVariables returns an environment. Either map may be nil; declared wins over ambient.
func NewVariables(declared, ambient map[string]string) *Variables {
	return &Variables{
		declared: declared, ambient: ambient,
		read: map[string]bool{}, secrets: map[string]string{}, redactor: strings.NewReplacer(),
	}
}

// Environ returns the process's environment.
func Environ() map[string]string {
	environMutex.Lock()
	defer environMutex.Unlock()
	values := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	return values
}

// Get returns a variable's value. An empty one counts as unset.
func (v *Variables) Get(name string) string {
	value, _ := v.lookup(name)
	return value
}

func (v *Variables) lookup(name string) (value string, ok bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.read[name] = true
	if value, ok = v.declared[name]; !ok {
		value, ok = v.ambient[name]
	}
	return value, ok
}

func (v *Variables) wasRead(name string) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.read[name]
}

// Secret returns the variable, or the content of the file that <name>_FILE names.
// From then on [Variables.Redact] hides the value.
func (v *Variables) Secret(name string) (string, error) {
	value, set := v.lookup(name)
	if path := v.Get(name + fileSuffix); path != "" {
		if value != "" {
			return "", fmt.Errorf("%s and %s%s are both set", name, name, fileSuffix)
		}
		return v.secretFile(name, path)
	}
	if !set {
		return "", fmt.Errorf("the variable %s is %w", name, errUnset)
	}
	v.hide(name, value)
	return value, nil
}

const fileSuffix = "_FILE"

var errUnset = errors.New("not set")

func (v *Variables) secretFile(name, path string) (string, error) {
	content, err := os.ReadFile(path)
	value := strings.TrimRight(strings.TrimPrefix(string(content), "\uFEFF"), "\r\n")
	v.hide(name, value)
	return value, err
}

// Hiding a shorter value would garble every message and protect nothing.
const minSecretLength = 4

func (v *Variables) hide(name, value string) {
	if len(value) < minSecretLength {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	quoted := strconv.Quote(value)
	for _, spelling := range []string{value, quoted[1 : len(quoted)-1], url.QueryEscape(value), url.PathEscape(value)} {
		v.secrets[spelling] = "${" + name + "}"
	}
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, secret := range slices.SortedFunc(maps.Keys(v.secrets), longestFirst) {
		pairs = append(pairs, secret, v.secrets[secret])
	}
	v.redactor = strings.NewReplacer(pairs...)
}

// Redact replaces each secret in a text with ${NAME}.
func (v *Variables) Redact(text string) string {
	v.mu.Lock()
	redactor := v.redactor
	v.mu.Unlock()
	return redactor.Replace(text)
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

// Syntax names the type in the reference pages.
func (Secret) Syntax() string { return "secret" }
