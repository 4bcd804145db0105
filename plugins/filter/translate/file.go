package translate

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/csv"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/reload"
)

// file is the filter with a dictionary that follows DICTIONARY_PATH.
type file struct {
	*filter
	*reload.File
}

var _ node.Starter = file{}

func (f *filter) useFile(text string) error {
	all, err := readFile(f.DictionaryPath, text)
	if err != nil {
		return err
	}
	if old := f.current.Load(); old != nil && f.RefreshBehaviour == "merge" {
		all = slices.Concat(old.entries, all)
	}
	d, err := f.compile(all)
	if err == nil {
		f.current.Store(d)
	}
	return err
}

// nothingWritten matches YAML that has only comments.
var nothingWritten = regexp.MustCompile(`^(\s|#.*(\n|$)|---)*$`)

func readFile(path, text string) ([]entry, error) {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case !utf8.ValidString(text):
		return nil, errors.New("is not UTF-8")
	case extension == ".csv":
		return readCSV(text)
	case extension == ".yaml" || extension == ".yml" || extension == ".json":
		var written entries
		if nothingWritten.MatchString(text) {
			return nil, nil
		}
		if err := written.Decode(text); err != nil {
			return nil, err
		}
		return fromEntries(written)
	default:
		return nil, errors.New("must end in .yaml, .yml, .json or .csv")
	}
}

// readCSV takes the one separator with which every row has a key and a value.
func readCSV(text string) (all []entry, firstErr error) {
	var fitting []string
	for _, separator := range []string{",", ";", "\t"} {
		rows, err := readRows(text, separator)
		firstErr = cmp.Or(firstErr, err)
		if len(rows) > 0 {
			all, fitting = rows, append(fitting, separator)
		}
	}
	switch len(fitting) {
	case 0:
		return nil, firstErr
	case 1:
		return all, nil
	default:
		return nil, fmt.Errorf("its separator could be any of %q: put a row's values in quotes", fitting)
	}
}

func readRows(text, separator string) (all []entry, err error) {
	dialect, err := csv.NewDialect(separator, `"`)
	if err != nil {
		return nil, err
	}
	arena := event.NewArena(event.DefaultLimits)
	textOf := func(f csv.Field) string {
		if f.Quoted {
			return dialect.Text(arena, f)
		}
		return strings.TrimSpace(f.Span)
	}
	var fields []csv.Field
	for row := 1; text != ""; row++ {
		end := strings.IndexAny(text, "\r\n")
		if end < 0 {
			end = len(text)
		}
		if isComment(text[:end], separator) {
			text = strings.TrimPrefix(strings.TrimPrefix(text[end:], "\r"), "\n")
			continue
		}
		fields, text, err = dialect.Split(fields[:0], text)
		switch {
		case err != nil:
			return nil, fmt.Errorf("row %d: %w", row, err)
		case !slices.ContainsFunc(fields, func(f csv.Field) bool { return strings.TrimSpace(f.Span) != "" }):
		case len(fields) < 2:
			return nil, fmt.Errorf("row %d has no value", row)
		default:
			all = append(all, entry{textOf(fields[0]), string(event.AppendQuoted(nil, textOf(fields[1])))})
		}
	}
	return all, nil
}

// isComment leaves a row such as #ff0000,red to be an entry.
func isComment(line, separator string) bool {
	return strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "#") && !strings.Contains(line, separator)
}
