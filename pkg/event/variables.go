package event

import (
	"strings"
	"unicode"
)

// VariablePrefix starts the names of the container's variables that stand in for those an event lacks.
const VariablePrefix = "VAR_"

const variablesKey = "variables"

// UseVariables gives e, and every event that it becomes, the container's variables by name.
func (e *Event) UseVariables(container map[string]string) {
	e.variables = container
}

// Variable returns a variable that is kept with the event, in [@metadata][variables], else the container's, or nil.
func (e *Event) Variable(name string) *Value {
	if v := e.Metadata().Field(variablesKey).Field(name); v != nil {
		return v
	}
	if text, ok := e.variables[name]; ok {
		return e.NewString(text)
	}
	return nil
}

// VariableRef returns the field in which an event keeps a variable.
func VariableRef(name string) Ref {
	return Path(metadataKey, variablesKey, name)
}

// IsVariableName reports whether #{name} is a placeholder. No name starts with a digit, so the pattern #{2} stays one.
func IsVariableName(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || r != '.' && r != '-' && !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != ""
}

// cutVariable finds the first #{name} in a text. The name is empty if there is none.
func cutVariable(text string) (before, name string) {
	for rest, opened := text, true; opened; {
		_, rest, opened = strings.Cut(rest, "#{")
		if name, _, closed := strings.Cut(rest, "}"); closed && IsVariableName(name) {
			return text[:len(text)-len(rest)-len("#{")], name
		}
	}
	return text, ""
}
