// Package stopwords is the filter that takes common words out of an array.
package stopwords

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/edit"
	"github.com/numastash/numastash/plugins/internal/reload"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "stopwords",
	Summary: "Takes common words out of an array of tokens.",
}, build)

type settings struct {
	Source        event.Ref           `default:"tokens" desc:"The field with the array."`
	Target        event.Ref           `desc:"Where the remaining tokens go. The default is SOURCE."`
	Language      string              `default:"none" oneof:"none,en,ko" desc:"A built-in list: English or Korean."`
	Words         config.List[string] `desc:"Further words, as a list or with one on each line."`
	WordsPath     string              `file:"true" desc:"A file of further words, with one on each line. It is read at start-up."`
	CaseSensitive bool                `desc:"Whether letter case matters. The built-in words are in lower case."`
	Overwrite     bool                `desc:"Whether a TARGET that is there, and is not SOURCE, is replaced. If not, the event passes untouched."`
}

//go:embed en.txt ko.txt
var builtIn embed.FS

type filter struct {
	settings
	unwanted map[string]bool
}

func build(s settings, _ *node.Setup) (node.Filter, error) {
	if s.Target.IsZero() {
		s.Target = s.Source
	}
	s.Overwrite = s.Overwrite || s.Target.Equal(s.Source)
	f := &filter{settings: s, unwanted: map[string]bool{}}
	list, _ := builtIn.ReadFile(s.Language + ".txt") // none has no file
	f.add(strings.Fields(string(list)))
	f.add(lines(strings.Join(s.Words, "\n")))
	if s.WordsPath != "" {
		file := reload.File{Path: s.WordsPath, Use: f.useFile}
		return f, config.Wrong("WORDS_PATH", file.Load())
	}
	if len(f.unwanted) == 0 {
		return f, config.Wrongf("WORDS", "or WORDS_PATH or LANGUAGE must be set")
	}
	return f, nil
}

func (f *filter) useFile(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("holds no word")
	}
	f.add(lines(text))
	return nil
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

func (f *filter) add(words []string) {
	arena := event.NewArena(event.DefaultLimits)
	for _, word := range words {
		if word = strings.TrimSpace(word); word != "" {
			f.unwanted[f.fold(arena, word)] = true
		}
	}
}

func (f *filter) fold(arena *event.Arena, word string) string {
	if f.CaseSensitive {
		return word
	}
	return edit.Lower(arena, word)
}

func (f *filter) Apply(_ context.Context, e *event.Event) error {
	source := e.Get(f.Source)
	if source.Kind() <= event.Null || !f.Overwrite && e.Stored(f.Target) != nil {
		return node.ErrSkip
	}
	if source.Kind() != event.Array {
		return fmt.Errorf("%s is %s, not an array such as tokenize makes", f.Source, source.Kind())
	}
	kept := e.NewArray()
	for _, token := range source.Elements() {
		if token.Kind() != event.String || !f.unwanted[f.fold(e.Arena, token.Text())] {
			kept.Append(e.Clone(token))
		}
	}
	return e.Set(f.Target, kept)
}
