package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/sys/console"
)

// Finding is something wrong with a resource.
type Finding struct {
	At      config.Position
	Vertex  string
	Step    string // its position in a chain, as in 3.then.1
	Message string
	// OnlyHere marks what is right on a cluster, but can be neither checked nor run on this
	// machine: someone else's image, a Secret that is not at hand.
	OnlyHere bool
	// OnlyOnCluster marks what runs here, but would not start in a pod, or would go wrong there unseen.
	OnlyOnCluster bool
	// Undeployable marks those of them that validate refuses: the pod would never run, lose events, or repeat its input without end.
	Undeployable bool
}

func (f Finding) Error() string {
	if f.Vertex == "" {
		return console.Printable(fmt.Sprintf("%s: %s", f.At, f.Message))
	}
	return console.Printable(fmt.Sprintf("%s: vertex %s: %s", f.At, f.Vertex, f.Message))
}

// Severity is what validate makes of a finding.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Severity is [Error] for what validate refuses.
func (f Finding) Severity() Severity {
	switch {
	case f.OnlyHere:
		return Note
	case f.OnlyOnCluster && !f.Undeployable:
		return Warning
	default:
		return Error
	}
}

// Sorted puts findings in the order of their lines, and leaves out repeats.
func Sorted(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Line, b.At.Line))
	})
	return slices.Compact(findings)
}

// Join makes one error of the findings that count, or of all for a nil function.
func Join(findings []Finding, counts func(Finding) bool) error {
	var errs []error
	for _, finding := range findings {
		if counts == nil || counts(finding) {
			errs = append(errs, finding)
		}
	}
	return errors.Join(errs...)
}

// report gathers findings. Its copies share them.
type report struct {
	findings     *[]Finding
	vertex, step string
}

func (r report) of(vertex string) report {
	return report{findings: r.findings, vertex: vertex}
}

func (r report) errorf(at config.Position, format string, args ...any) {
	*r.findings = append(*r.findings, Finding{At: at, Vertex: r.vertex, Step: r.step, Message: fmt.Sprintf(format, args...)})
}

// require reports a rule that does not hold.
func (r report) require(holds bool, at config.Position, format string, args ...any) {
	if !holds {
		r.errorf(at, format, args...)
	}
}

func (r report) onlyHere(at config.Position, format string, args ...any) {
	r.errorf(at, format, args...)
	(*r.findings)[len(*r.findings)-1].OnlyHere = true
}

func (r report) onlyOnCluster(at config.Position, format string, args ...any) {
	r.errorf(at, format, args...)
	(*r.findings)[len(*r.findings)-1].OnlyOnCluster = true
}

func (r report) refuseOnCluster(at config.Position, format string, args ...any) {
	r.onlyOnCluster(at, format, args...)
	(*r.findings)[len(*r.findings)-1].Undeployable = true
}
