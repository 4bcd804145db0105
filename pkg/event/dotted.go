package event

import (
	"slices"
	"strings"
	"sync"
)

// dotted is what a name such as http.status may have been meant as.
type dotted struct {
	nested   Ref
	reported sync.Once
}

func newDotted(name string) *dotted {
	keys := strings.Split(name, ".")
	if len(keys) == 1 || slices.Contains(keys, "") {
		return nil
	}
	return &dotted{nested: Path(keys...)}
}

// OnDottedName gives e, and every event that it becomes, a function to call when a name such as http.status finds
// nothing but [http][status] would. It is called once for each reference.
func (e *Event) OnDottedName(report func(name, nested Ref)) {
	e.reportDotted = report
}

// noteMiss is told of a reference that has found nothing.
func (e *Event) noteMiss(ref Ref) {
	if d := ref.path.dotted; d != nil && e.reportDotted != nil && e.Stored(d.nested) != nil {
		d.reported.Do(func() { e.reportDotted(ref, d.nested) })
	}
}
