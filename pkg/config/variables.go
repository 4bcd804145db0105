package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"
	"sync"
)

// Variables are one container's environment. They remember which names were read and
// which values are secret.
type Variables struct {
	declared map[string]string // written for this container, so an unknown name is a mistake
	ambient  map[string]string // a process's environment, which holds other programs' names too

	mu      sync.Mutex
	files   []string
	read    map[string]bool
	secrets []secret // longest first; replaced, never changed
}

// NewVariables returns an environment. Either map may be nil; declared wins over ambient.
func NewVariables(declared, ambient map[string]string) *Variables {
	return &Variables{declared: declared, ambient: ambient, read: map[string]bool{}}
}

// Environ returns the process's environment.
func Environ() map[string]string {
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

// All returns a copy of the variables, and counts none as read.
func (v *Variables) All() map[string]string {
	all := map[string]string{}
	maps.Copy(all, v.ambient)
	maps.Copy(all, v.declared)
	return all
}

// Under returns the variables that start with a prefix and are not empty, by the rest of their names.
func (v *Variables) Under(prefix string) map[string]string {
	under := map[string]string{}
	for variable := range v.All() {
		if name, ok := strings.CutPrefix(variable, prefix); ok && v.Get(variable) != "" {
			under[name] = v.Get(variable)
		}
	}
	return under
}

// WasRead reports whether anything has asked for a variable.
func (v *Variables) WasRead(name string) bool {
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
		return "", unsetVariable(name)
	}
	v.Hide(name, value)
	return value, nil
}

const (
	fileSuffix = "_FILE"
	bom        = "\uFEFF"
)

// ErrUnset is the error of a required option or a variable that is not set.
var ErrUnset = errors.New("not set")

type unsetVariable string

func (name unsetVariable) Error() string { return "the variable " + string(name) + " is not set" }
func (unsetVariable) Unwrap() error      { return ErrUnset }

// LacksVariable reports whether an error is for a ${NAME} that is not set.
func LacksVariable(err error) bool {
	_, lacks := errors.AsType[unsetVariable](err)
	return lacks
}

func (v *Variables) secretFile(name, path string) (string, error) {
	content, err := os.ReadFile(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok { // the path may be the secret itself, in the wrong variable
		return "", fmt.Errorf("the file that %s names cannot be read: %w", withFileSuffix(name), pathErr.Err)
	}
	value := strings.TrimRight(strings.TrimPrefix(string(content), bom), "\r\n")
	v.Hide(name, value)
	return value, err
}

// withFileSuffix keeps the lower case of a step's option.
func withFileSuffix(name string) string {
	if name == strings.ToLower(name) {
		return name + strings.ToLower(fileSuffix)
	}
	return name + fileSuffix
}
