package runner

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/pipeline"
)

// vertex is the shards of a stage.
type vertex []*flow.Stage

func (r *Run) vertices() (vertices []vertex) {
	for i, stage := range r.Stages {
		if i == 0 || r.Stages[i-1].Name != stage.Name {
			vertices = append(vertices, r.stages(stage.Name))
		}
	}
	return vertices
}

func (v vertex) counts() (sum flow.Counts) {
	for _, shard := range v {
		sum = sum.Plus(shard.Counts())
	}
	return sum
}

// Unrouted counts the outputs that no edge has taken, for each stage but the sinks.
func (r *Run) Unrouted() map[string]int64 {
	counts := map[string]int64{}
	for _, stage := range r.Stages {
		if stage.Sink == nil {
			counts[stage.Name] += stage.Counts().Unrouted
		}
	}
	return counts
}

// WriteSummary writes a table of what each stage did.
func (r *Run) WriteSummary(w io.Writer) {
	rows := [][]string{{"VERTEX", "IN", "OUT", "FAILED", "DROPPED", "UNROUTED", "LATE"}}
	for _, v := range r.vertices() {
		c, row := v.counts(), []string{v[0].Name}
		for _, count := range []int64{c.In, c.Out, c.Failed, c.Dropped, c.Unrouted, c.Late} {
			row = append(row, strconv.FormatInt(count, 10))
		}
		rows = append(rows, row)
	}
	widths := make([]int, len(rows[0]))
	if !slices.ContainsFunc(r.Stages, func(s *flow.Stage) bool { return s.Reducer != nil }) {
		widths = widths[:len(widths)-1]
	}
	fmt.Fprintln(w, strings.Join(align(rows, widths), "\n"))
	if r.options.Binary != "" && slices.ContainsFunc(r.pipeline.Vertices, func(v *pipeline.Vertex) bool { return r.pipeline.PackEvents(v) > 1 }) {
		fmt.Fprintln(w, "As on a cluster, these count a pack of events as one message.")
	}
}

// align gives a line for each row, with the first column to the left and the others to the right.
// There is a column for each of the widths, which it raises as needed.
func align(rows [][]string, widths []int) (lines []string) {
	for _, row := range rows {
		for i := range widths {
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	for _, row := range rows {
		line := fmt.Sprintf("%-*s", widths[0], row[0])
		for i := 1; i < len(widths); i++ {
			line += fmt.Sprintf("  %*s", widths[i], row[i])
		}
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return lines
}
