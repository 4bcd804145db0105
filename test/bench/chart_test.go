package bench

import (
	"flag"
	"fmt"
	"os"
	"strings"
)

var chartPath = flag.String("chart", "", "the SVG file into which BenchmarkPeers draws its figures")

type bar struct {
	name  string
	value float64
}

// group's first bar is ours.
type group struct {
	name string
	bars []bar
}

func drawChart(groups []group) error {
	if *chartPath == "" {
		return nil
	}
	const width, left, longestBar, row = 720, 170, 490, 22
	var longest float64
	for _, g := range groups {
		for _, b := range g.bars {
			longest = max(longest, b.value)
		}
	}
	var body strings.Builder
	y := 2 * row
	for _, g := range groups {
		fmt.Fprintf(&body, `<text x="12" y="%d" font-weight="bold">%s</text>`+"\n", y+13, g.name)
		colour := "#0b7285"
		for _, b := range g.bars {
			length := b.value / longest * longestBar
			fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%.0f" height="17" fill="%s"/><text x="%.0f" y="%[2]d">%.1[9]f</text>`+"\n",
				left-8, y+13, b.name, left, y, length, colour, left+length+6, b.value)
			y, colour = y+row, "#adb5bd"
		}
		y += row / 2
	}
	return os.WriteFile(*chartPath, fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" font-family="sans-serif" font-size="13" fill="#212529">
<rect width="100%%" height="100%%" fill="white"/>
<text x="12" y="24" font-size="15">Microseconds of CPU for one event (less is better)</text>
%[3]s</svg>
`, width, y, &body), 0o600)
}
