package schema_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	"github.com/numastash/numastash/pkg/internal/tool/pipetest"
	"github.com/numastash/numastash/pkg/internal/tool/schema"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins"
)

const repository = "../../../.."

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// validator returns a check of a YAML text.
func validator(t *testing.T, document []byte) func(string) error {
	parsed, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	check(t, err)
	compiler := jsonschema.NewCompiler()
	check(t, compiler.AddResource("schema.json", parsed))
	compiled, err := compiler.Compile("schema.json")
	check(t, err)
	return func(text string) error {
		var block config.Block
		check(t, yaml.Unmarshal([]byte(text), &block))
		asJSON, err := block.JSON()
		check(t, err)
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(asJSON))
		check(t, err)
		return compiled.Validate(value)
	}
}

// filesBelow returns the texts of the files that have an ending, by path.
func filesBelow(t *testing.T, folder, ending string) map[string]string {
	texts := map[string]string{}
	check(t, filepath.WalkDir(filepath.Join(repository, folder), func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ending) {
			text, err := os.ReadFile(path)
			texts[path] = string(text)
			return err
		}
		return err
	}))
	return texts
}

var (
	yamlBlock    = regexp.MustCompile("(?ms)^```yaml\n(.*?)^```$")
	hereDocument = regexp.MustCompile(`(?ms)\.yaml <<'?END'?\n(.*?)^> END$`)
	prompt       = regexp.MustCompile(`(?m)^> ?`)
)

func TestEveryExampleFits(t *testing.T) {
	fitsPipeline, fitsTests := validator(t, schema.Pipeline(plugins.Catalog())), validator(t, schema.Tests())
	pipelines, tests := 0, 0
	try := func(path, text string) {
		var document yaml.Node
		if yaml.Unmarshal([]byte(text), &document) != nil || document.Content == nil {
			return
		}
		var err error
		if strings.HasSuffix(path, pipetest.Suffix) || strings.Contains(text, "\ntests:") {
			tests++
			err = fitsTests(text)
		} else if short.Is(document.Content[0]) && strings.Contains(text, "sources:") && strings.Contains(text, "sinks:") {
			pipelines++
			err = fitsPipeline(text)
		}
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	for path, text := range filesBelow(t, "examples", ".yaml") {
		try(path, text)
	}
	for path, page := range filesBelow(t, ".", ".md") {
		for _, block := range yamlBlock.FindAllStringSubmatch(page, -1) {
			try(path, block[1])
		}
		for _, block := range hereDocument.FindAllStringSubmatch(page, -1) {
			try(path, prompt.ReplaceAllString(block[1], ""))
		}
	}
	if t.Logf("%d pipelines and %d test files", pipelines, tests); pipelines < 3 || tests < 15 {
		t.Error("too few were found")
	}
}

func withNode(kind node.Kind, name, options string) string {
	parts := map[node.Kind]string{node.KindSource: "stdin: {}", node.KindFilter: "drop: {}", node.KindReducer: "steps: []", node.KindSink: "stdout: {}"}
	parts[kind] = name + ": " + options
	return "{sources: {a: {" + parts[node.KindSource] + "}}, steps: [{" + parts[node.KindFilter] + "}], stages: {b: {" +
		parts[node.KindReducer] + "}}, sinks: {c: {" + parts[node.KindSink] + "}}}"
}

func TestTheSettingsOfEveryCaseFit(t *testing.T) {
	twice := node.DefineFilter(node.Info{Name: "twice"}, func(struct{}, *node.Setup) (node.Filter, error) { return nil, nil }) // of the chain's cases
	catalog, count := append(plugins.Catalog(), twice), 0
	fits := validator(t, schema.Pipeline(catalog))
	for folder, kind := range map[string]node.Kind{"filter": node.KindFilter, "reduce": node.KindReducer} {
		for path, text := range filesBelow(t, "plugins/"+folder, "/cases.yaml") {
			var cases []struct {
				Name     string
				Settings config.Block
				Refused  config.List[string]
			}
			check(t, yaml.Unmarshal([]byte(text), &cases))
			name := nodeOfFolder(t, catalog.Names(kind), filepath.Base(filepath.Dir(filepath.Dir(path))))
			for _, c := range cases {
				if c.Refused != nil || c.Settings.IsNull() {
					continue
				}
				options, err := c.Settings.JSON()
				check(t, err)
				if count++; fits(withNode(kind, name, options)) != nil {
					t.Errorf("%s: %s: %v", path, c.Name, fits(withNode(kind, name, options)))
				}
			}
		}
	}
	if t.Logf("%d cases", count); count < 500 {
		t.Error("too few were found")
	}
}

func nodeOfFolder(t *testing.T, names []string, folder string) string {
	for _, name := range names {
		if strings.NewReplacer("_", "", "-", "").Replace(name) == folder {
			return name
		}
	}
	t.Fatalf("no node is named as the folder %s", folder)
	return ""
}

func TestEveryNodeTakesItsDefaultsAndNamesAMisspeltOption(t *testing.T) {
	fits := validator(t, schema.Pipeline(plugins.Catalog()))
	for _, d := range plugins.Catalog() {
		if node.CommonOptions(d.Kind) == nil {
			continue
		}
		options := map[string]string{}
		for _, option := range append(node.CommonOptions(d.Kind), d.Options()...) {
			if option.Required {
				options[strings.ToLower(option.Name)] = "${VALUE}"
			} else if option.Default != "" {
				options[strings.ToLower(option.Name)] = option.Default
			}
		}
		text, _ := json.Marshal(options)
		if err := fits(withNode(d.Kind, d.Name, string(text))); err != nil {
			t.Errorf("%s %s: %v", d.Kind, d.Name, err)
		}
		options["mispelt"] = "1"
		text, _ = json.Marshal(options)
		if err := fits(withNode(d.Kind, d.Name, string(text))); err == nil || !strings.Contains(err.Error(), "'mispelt' not allowed") {
			t.Errorf("%s %s with a misspelt option: %v", d.Kind, d.Name, err)
		}
	}
}

func TestWaysOfWriting(t *testing.T) {
	type settings struct {
		Token config.Secret `required:"true"`
		Size  int
	}
	own := node.DefineFilter(node.Info{Name: "own"}, func(settings, *node.Setup) (node.Filter, error) { return nil, nil })
	fitsPipeline, fitsTests := validator(t, schema.Pipeline(append(plugins.Catalog(), own))), validator(t, schema.Tests())
	const source, sink = "sources: {a: {stdin: }}\n", "sinks: {z: {stdout: }}\n"
	for text, want := range map[string]string{ // a part of the error, or "" for none
		"steps: [{own: {token_file: /t, size: '${SIZE}'}}]":                                         "",
		"steps: [{own: {token: x, size: null}}]":                                                    "",
		"steps: [{own: {size: 1}}]":                                                                 "missing property 'token'",
		"steps: [{own: {token: x, size: big}}]":                                                     "/size",
		"steps: [{grok: {match: [message, x], add_tag: one, on_failure: DROP}}]":                    "",
		"steps: [{kv: {recursive: '${DEEP:true}', timeout_millis: 5, allow_empty_values: 'True'}}]": "",
		"steps: [{kv: {recursive: maybe}}]":                                                         "/recursive",
		"steps: [{kv: {on_failure: ignore}}]":                                                       "must be one of",
		"steps: [{kv: {source: [a]}}]":                                                              "/source",
		"steps: [{date: }]":                                                                         "/date",
		"steps: [{gork: {}}]":                                                                       "'gork' not allowed",
		"steps: [{kv: {}, json: {}}]":                                                               "maxProperties",
		"steps: [{if: a, then: {drop: }, else: [{if: b, then: [{kv: }]}]}]":                         "",
		"steps: [{if: a, then: [{if: b, then: [{kv: {sorce: a}}]}]}]":                               "'sorce' not allowed",
		"steps: [{chain: {steps: [{kv: {sorce: a}}]}}]":                                             "'sorce' not allowed",
		"steps: [{if: a}]":                                                                          "missing property 'then'",
		"steps: [{if: {condition: a}}]":                                                             "",
		"sources: {a: {file: {path: x, codec: CSV, csv_separator: ';'}, steps: [{kv: }]}}":          "",
		"sources: {a: {file: {path: x, codec: cvs}}}":                                               "must be one of",
		"sources: {a: {stdin: {}, from: b}}":                                                        "'from' not allowed",
		"sinks: {z: {from: {a: null, b: '[n] > 1'}, numaflow: {log: {}}, fallback: {stdout: }}}":    "",
		"stages: {b: {window: {length: 1h, slide: 5m}, by: a, aggregate: {fields: {n: count()}}}}":  "",
		"stages: {b: {window: {lnegth: 1h}, aggregate: {fields: {n: count()}}}}":                    "'lnegth' not allowed",
		"failures: {file: {paht: x}}":                                                               "'paht' not allowed",
		"filters: []":                                                                               "'filters' not allowed",
		"tests: {in: x, out: {z: {has: {a: 1}, tags: t}}}":                                          "",
		"tests: [{in: x, out: {z: [{hsa: {a: 1}}]}}]":                                               "'hsa' not allowed",
	} {
		fits, whole := fitsPipeline, text+"\n"
		for _, part := range []string{source, sink} {
			if key, _, _ := strings.Cut(part, ":"); !strings.HasPrefix(text, key) {
				whole += part
			}
		}
		if strings.HasPrefix(text, "tests:") {
			fits, whole = fitsTests, text
		}
		if err := fits(whole); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", text, err, want)
		}
	}
}
