package pipeline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/sys/console"
)

// Position is a line of a file.
type Position = config.Position

// Finding is something wrong with a resource.
type Finding struct {
	At      Position
	Vertex  string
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

// report gathers findings. Its copies share them.
type report struct {
	findings *[]Finding
	vertex   string
}

func (r report) of(vertex string) report {
	return report{r.findings, vertex}
}

func (r report) errorf(at Position, format string, args ...any) {
	*r.findings = append(*r.findings, Finding{At: at, Vertex: r.vertex, Message: fmt.Sprintf(format, args...)})
}

// require reports a rule that does not hold.
func (r report) require(holds bool, at Position, format string, args ...any) {
	if !holds {
		r.errorf(at, format, args...)
	}
}

func (r report) onlyHere(at Position, format string, args ...any) {
	r.errorf(at, format, args...)
	(*r.findings)[len(*r.findings)-1].OnlyHere = true
}

func (r report) onlyOnCluster(at Position, format string, args ...any) {
	r.errorf(at, format, args...)
	(*r.findings)[len(*r.findings)-1].OnlyOnCluster = true
}

func (r report) refuseOnCluster(at Position, format string, args ...any) {
	r.onlyOnCluster(at, format, args...)
	(*r.findings)[len(*r.findings)-1].Undeployable = true
}

func (r report) sorted() []Finding {
	slices.SortStableFunc(*r.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Line, b.At.Line))
	})
	return slices.Compact(*r.findings)
}
