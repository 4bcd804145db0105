package event

// VariablePrefix starts the names of the container's variables that stand in for those an event lacks.
const VariablePrefix = "VAR_"

// Variable returns a variable that is kept with the event, in [@metadata][variables], or nil.
func (e *Event) Variable(name string) *Value {
	return e.Metadata().Field("variables").Field(name)
}
