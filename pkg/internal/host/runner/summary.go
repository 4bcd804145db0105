package runner

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/numastash/numastash/pkg/internal/engine/flow"
)

// Progress is one line on how far the run is.
func (r *Run) Progress(elapsed time.Duration) string {
	var read, stored, failed int64
	for _, stage := range r.Stages {
		switch counts := stage.Counts(); {
		case stage.Source != nil:
			read += counts.Out
		case stage.Sink != nil:
			stored += counts.Out
		default:
			failed += counts.Failed
		}
	}
	return fmt.Sprintf("%s  read %d (%.0f/s)  stored %d  failed %d",
		elapsed.Round(time.Second), read, float64(read)/elapsed.Seconds(), stored, failed)
}

// WriteSummary writes a table of what each stage did.
func (r *Run) WriteSummary(w io.Writer) {
	width := len("VERTEX")
	for _, stage := range r.Stages {
		width = max(width, len(stage.Name))
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 0, ' ', tabwriter.AlignRight)
	hasWindows := slices.ContainsFunc(r.Stages, func(s *flow.Stage) bool { return s.Reducer != nil })
	endRow := func(late string) {
		if hasWindows {
			fmt.Fprintf(table, "  %s\t", late)
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintf(table, "%-*s\t  IN\t  OUT\t  FAILED\t  DROPPED\t  UNROUTED\t", width, "VERTEX")
	endRow("LATE")
	for i, stage := range r.Stages {
		if i > 0 && r.Stages[i-1].Name == stage.Name {
			continue
		}
		var c flow.Counts
		for _, shard := range r.stages(stage.Name) {
			c = c.Plus(shard.Counts())
		}
		fmt.Fprintf(table, "%-*s\t  %d\t  %d\t  %d\t  %d\t  %d\t", width, stage.Name, c.In, c.Out, c.Failed, c.Dropped, c.Unrouted)
		endRow(fmt.Sprint(c.Late))
	}
	_ = table.Flush() // a Builder never fails
	fmt.Fprint(w, text.String())
}
