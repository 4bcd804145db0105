package studio

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/numastash/numastash/pkg/internal/tool/detect"
	"github.com/numastash/numastash/pkg/lang/grok"
)

const (
	maxWorkbenchLines = 200
	maxWorkbenchBytes = 1 << 20
	lineTimeout       = 250 * time.Millisecond
	workbenchTimeout  = 5 * time.Second
)

// workbench is what the user has typed there.
type workbench struct {
	Pattern string   `json:"pattern"`
	Lines   []string `json:"lines"`
	// Library is the key of a grok step, whose own patterns count too. For the built-in ones it is empty, or /ecs.
	Library string `json:"library"`
}

func (w workbench) checkSize() error {
	size := len(w.Pattern)
	for _, line := range w.Lines {
		size += len(line)
	}
	if len(w.Lines) > maxWorkbenchLines || size > maxWorkbenchBytes {
		return tooLarge("the workbench takes up to %d lines, and %d MiB in all", maxWorkbenchLines, maxWorkbenchBytes>>20)
	}
	return nil
}

// libraryOf hides a step's secrets before anything is matched, since a mismatch may quote any part of a pattern.
func (s *Studio) libraryOf(name string) grok.Library {
	current := s.files.current()
	step, isStep := current.groks[name]
	if !isStep {
		return grok.Builtin(grok.Backtracking, grok.SchemaOf(name == "/ecs"))
	}
	own, _ := step.Patterns()
	library := grok.Builtin(grok.Backtracking, grok.Legacy) // a step that is wrong may have none
	if own != nil {
		library = maps.Clone(own)
	}
	for name, pattern := range library {
		library[name] = current.pipeline.Redact(pattern)
	}
	return library
}

type namedPattern struct {
	Name    string `json:"name"`
	Pattern string `json:"pattern"`
}

func (s *Studio) listPatterns(_ *http.Request, w workbench) (patterns []namedPattern, err error) {
	library := s.libraryOf(w.Library)
	for _, name := range library.Names() {
		patterns = append(patterns, namedPattern{name, library[name]})
	}
	return patterns, nil
}

func suggestPattern(_ *http.Request, w workbench) (string, error) {
	if err := w.checkSize(); err != nil {
		return "", err
	}
	if len(w.Lines) == 0 {
		return "", errors.New("paste some sample lines first")
	}
	return detect.SuggestPattern(w.Lines), nil
}

// lineView is one line against the pattern.
type lineView struct {
	Matches bool `json:"matches"`
	// Pieces are the whole line.
	Pieces []piece `json:"pieces"`
	// Fields are the captures, also those of a pattern's start that matches.
	Fields []field `json:"fields,omitempty"`
	// Wanted and Within are as in [grok.Mismatch]. Problem is set in their place if the line could not be tried.
	Wanted  string   `json:"wanted,omitempty"`
	Within  []string `json:"within,omitempty"`
	Problem string   `json:"problem,omitempty"`
}

// piece is a part of a line. Its kind is outside the match, matched, or the rest after the place where matching stops.
type piece struct {
	Text string `json:"text"`
	Kind string `json:"kind"`
	// Field is the innermost that captures it.
	Field string `json:"field,omitempty"`
}

type field struct {
	Name string `json:"name"`
	Text string `json:"text"`
	Type string `json:"type,omitempty"`
}

var typeNames = map[grok.Type]string{grok.Integer: "int", grok.Float: "float"}

func (s *Studio) matchLines(r *http.Request, w workbench) ([]lineView, error) {
	if err := w.checkSize(); err != nil {
		return nil, err
	}
	library := s.libraryOf(w.Library)
	pattern, err := library.Compile(w.Pattern, grok.Options{})
	if err != nil {
		return nil, err
	}
	explainer, deadline := library.NewExplainer(), time.Now().Add(workbenchTimeout)
	views := make([]lineView, len(w.Lines))
	for i, line := range w.Lines {
		if r.Context().Err() != nil || time.Now().After(deadline) {
			views[i] = untried(line, fmt.Sprintf("it was not tried, since the lines before it took %s", workbenchTimeout))
		} else if location, err := pattern.Locate(line, lineTimeout); err != nil {
			views[i] = untried(line, fmt.Sprintf("the pattern is too slow for it: %v after %s", err, lineTimeout))
		} else if location != nil {
			views[i] = viewOf(line, location, "outside")
			views[i].Matches = true
		} else {
			mismatch := explainer.Explain(w.Pattern, line)
			views[i] = viewOf(line, cmp.Or(explainer.Locate(mismatch.Start, line), &grok.Location{}), "rest")
			views[i].Wanted, views[i].Within = mismatch.Wanted, mismatch.Within
		}
	}
	return views, nil
}

func untried(line, problem string) lineView {
	return lineView{Pieces: []piece{{Text: line, Kind: "outside"}}, Problem: problem}
}

// viewOf cuts a line wherever the match or a capture starts or ends. The last piece has the given kind, and may be empty.
func viewOf(line string, location *grok.Location, lastKind string) (view lineView) {
	cuts := []int{0, location.Start, location.End}
	for _, c := range location.Captures {
		view.Fields = append(view.Fields, field{Name: c.Field.String(), Text: line[c.Start:c.End], Type: typeNames[c.Type]})
		cuts = append(cuts, min(c.Start, location.End), min(c.End, location.End)) // one in a look-ahead may lie beyond
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for i, start := range cuts[:len(cuts)-1] {
		p := piece{Text: line[start:cuts[i+1]], Kind: "matched"}
		if start < location.Start {
			p.Kind = "outside"
		}
		for j, c := range location.Captures {
			if c.Start <= start && start < c.End {
				p.Field = view.Fields[j].Name
			}
		}
		view.Pieces = append(view.Pieces, p)
	}
	view.Pieces = append(view.Pieces, piece{Text: line[location.End:], Kind: lastKind})
	return view
}
