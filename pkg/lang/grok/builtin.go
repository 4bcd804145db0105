package grok

import (
	"embed"
	"maps"
	"regexp"
	"strings"
	"sync"
)

// Schema is a set of names for the fields that the built-in patterns capture.
type Schema string

// The schemas.
const (
	Legacy Schema = "legacy"
	ECS    Schema = "ecs" // the Elastic Common Schema
)

// SchemaOf returns the schema for a node that does or does not use ECS.
func SchemaOf(usesECS bool) Schema {
	if usesECS {
		return ECS
	}
	return Legacy
}

// The files are in Logstash's format, with three additions by which one text serves both schemas:
//
//   - A name that starts with _ is a part of other patterns. It is neither listed nor captured.
//   - NAME@legacy and NAME@ecs define a pattern for one schema only.
//   - A capture is written legacy|ecs where the two differ, as in %{INT:pid|process.pid:int}.
//     An empty side captures nothing, and a dot leads into a field.
var (
	//go:embed patterns
	builtinFiles embed.FS
	//go:embed guards.re2
	re2Guards string
)

var builtins = map[Schema]func() Library{Legacy: sync.OnceValue(Legacy.read), ECS: sync.OnceValue(ECS.read)}

// Builtin returns a new library with the built-in patterns.
func Builtin(engine Engine, schema Schema) Library {
	library := maps.Clone(builtins[schema]())
	if engine == RE2 {
		for name, pattern := range library {
			library[name] = strings.ReplaceAll(pattern, "(?>", "(?:") // they are there to spare backtracking
		}
		maps.Insert(library, definitions(re2Guards))
	}
	return library
}

func isInnerPart(name string) bool {
	return strings.HasPrefix(name, "_") && (builtins[Legacy]()[name] != "" || builtins[ECS]()[name] != "")
}

func (s Schema) read() Library {
	library := Library{}
	capture := regexp.MustCompile(`%\{\w+:[^}]+\}|\(\?<[\w|][^>]*>`)
	files, _ := builtinFiles.ReadDir("patterns") // what is embedded can always be read
	for _, file := range files {
		text, _ := builtinFiles.ReadFile("patterns/" + file.Name())
		for name, pattern := range definitions(string(text)) {
			if name, only, _ := strings.Cut(name, "@"); only == "" || Schema(only) == s {
				library[name] = capture.ReplaceAllStringFunc(pattern, s.rewrite)
			}
		}
	}
	return library
}

// rewrite takes %{NAME:capture} or (?<capture>.
func (s Schema) rewrite(written string) string {
	if capture, isGroup := strings.CutPrefix(written[:len(written)-1], "(?<"); isGroup {
		return openGroup(s.choose(capture))
	}
	start, capture, _ := strings.Cut(written[:len(written)-1], ":")
	return strings.TrimSuffix(start+":"+s.choose(capture), ":") + "}"
}

func (s Schema) choose(capture string) string {
	capture, ecs, differs := strings.Cut(capture, "|")
	if differs && s == ECS {
		capture = ecs
	}
	field, _, _ := strings.Cut(capture, ":")
	if !strings.Contains(field, ".") {
		return capture
	}
	return "[" + strings.ReplaceAll(field, ".", "][") + "]" + capture[len(field):]
}
