package config_test

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

type connection struct {
	Port     int `default:"80" min:"1"`
	Password config.Secret
}

type settings struct {
	connection
	Mode      string        `default:"fast" oneof:"fast,safe"`
	MaxWait   time.Duration `unit:"s"`
	TLSVerify bool
	Ratio     float64
	Script    string `verbatim:"true"`
	Text      string
	Target    event.Ref
	Names     config.List[string]
	Sizes     config.List[int]
	Flags     config.Map[string, bool]
	Match     config.Map[string, config.List[string]]
}

type variables = map[string]string

func load(scope *config.Scope) (settings, error) {
	loaded := config.Load[settings](scope)
	return loaded, scope.Close()
}

func stepScope(t *testing.T, v *config.Variables, options string) *config.Scope {
	t.Helper()
	var blocks config.List[config.Block]
	if err := blocks.Decode("- " + options); err != nil {
		t.Fatal(err)
	}
	return v.StepScope(blocks[0])
}

// outcome is one option's value, or the error.
func outcome(scope *config.Scope, option string) string {
	loaded, err := load(scope)
	if err != nil {
		return err.Error()
	}
	value := reflect.ValueOf(loaded).FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, strings.ReplaceAll(option, "_", "")) })
	if names, ok := reflect.TypeAssert[config.List[string]](value); ok {
		return fmt.Sprintf("%q", names)
	}
	return fmt.Sprint(value)
}

func TestSpellings(t *testing.T) {
	for _, c := range [][3]string{
		{"PORT", "", "80"}, {"PORT", " 010\n", "10"}, {"MODE", "Safe ", "safe"}, {"TLS_VERIFY", "TRUE", "true"}, {"RATIO", "1e-1", "0.1"},
		{"MAX_WAIT", "90", "1m30s"}, {"MAX_WAIT", "0.5", "500ms"}, {"MAX_WAIT", "2m", "2m0s"},
		{"TEXT", " a, ${B} ", " a, ${B} "}, {"TARGET", "[a][b]", "[a][b]"},
		{"NAMES", "one", `["one"]`}, {"NAMES", "[]", `[]`}, {"NAMES", "[a, 1.10, no]", `["a" "1.10" "no"]`},
		{"NAMES", "[a][b]", `["[a][b]"]`}, {"NAMES", "[@metadata][b]\n", `["[@metadata][b]"]`}, {"NAMES", `\d{1,3}`, `["\\d{1,3}"]`},
		{"NAMES", "-x", `["-x"]`}, {"NAMES", "#x", `["#x"]`}, {"NAMES", "[\t\"\\ud83d\\ude00\"]", `["😀"]`},
		{"NAMES", "\ufeff- a\r\n- b\r\n", `["a" "b"]`}, {"NAMES", "---\n# why\n\n- a\n- b", `["a" "b"]`}, {"NAMES", "-\n  a\n", `["a"]`},
		{"SIZES", `["5", 010]`, "[5 10]"}, {"SIZES", "7", "[7]"},
		{"FLAGS", `{z: "true", a: False}`, "[{z true} {a false}]"}, {"FLAGS", `["z", true, "a", "false"]`, "[{z true} {a false}]"},
		{"MATCH", `{"z": "x", "a": ["y", "w"]}`, "[{z [x]} {a [y w]}]"}, {"MATCH", "<<: {a: x, b: x}\nb: &v y\nc: *v", "[{b [y]} {c [y]} {a [x]}]"},
	} {
		if got := outcome(config.NewVariables(variables{"MY_NODE_" + c[0]: c[1]}, nil).Scope("my-node"), c[0]); got != c[2] {
			t.Errorf("%s=%q is %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestWrongValues(t *testing.T) {
	for _, c := range [][3]string{
		{"PORT", "Eighty", `"Eighty" is not a whole number`}, {"PORT", "0", "at least 1"}, {"MODE", "slow", "one of fast, safe"},
		{"TLS_VERIFY", "maybe", "true or false"}, {"RATIO", "NaN", "not a number"}, {"MAX_WAIT", "soon", "not a duration"}, {"MAX_WAIT", "-1", "negative"},
		{"TARGET", "[a", "not a field reference"}, {"NAMES", "a,b", "one value or several"}, {"NAMES", "[a, b", "neither JSON nor YAML"},
		{"NAMES", "[a, null]", "a value is missing"}, {"NAMES", "[[a]]", "needs quotes"}, {"SIZES", "[1.5]", "no integer"}, {"SIZES", `[""]`, "no integer"},
		{"FLAGS", "[a, true, b]", "needs pairs"}, {"FLAGS", "a", "not a map"}, {"FLAGS", "{a: 5}", `a: "5" is no boolean`},
		{"FLAGS", "a: true\n---\nb: true", "more than one"}, {"MATCH", "a: &a [*a]", "more than 1000000 values or 256 levels"},
	} {
		got := outcome(config.NewVariables(variables{"N_" + c[0]: c[1]}, nil).Scope("n"), c[0])
		if !strings.HasPrefix(got, "N_"+c[0]+": ") || !strings.Contains(got, c[2]) {
			t.Errorf("%s=%q gives %s, want %q", c[0], c[1], got, c[2])
		}
	}
}

func reported(err error) (names []string) {
	for _, problem := range config.Split(err) {
		name, _, _ := strings.Cut(problem.Error(), ":")
		names = append(names, name)
	}
	return names
}

func TestAllErrorsComeAtOnce(t *testing.T) {
	scope := config.NewVariables(variables{"N_PORT": "x", "N_SIZES": "[a, b]", "N_MOD": "safe", "N_LIST": "[]"}, nil).Scope("n")
	loaded := config.Load[settings](scope)
	config.Load[struct {
		Path string              `required:"true"`
		List config.List[string] `required:"true"`
	}](scope)
	scope.Report(config.Wrongf("PORT", "follows from the first error"))
	err := scope.Close()
	if want := []string{"N_PORT", "N_SIZES", "N_SIZES", "N_PATH", "N_LIST", "N_MOD"}; !slices.Equal(reported(err), want) || loaded.Port != 80 {
		t.Errorf("the port is %d, and the errors are:\n%v", loaded.Port, err)
	}
	if !strings.Contains(err.Error(), "N_MOD: unknown option; the nearest is N_MODE") {
		t.Errorf("no advice in %v", err)
	}
}

func TestUnknownNames(t *testing.T) {
	for name, isTypo := range map[string]bool{
		"JAVA_MODES": true, "JAVA_MDOE": true, "JAVA_MAXWAIT": true, "java_mode": true, "JAVA_PASSWORD_FIL": true,
		"JAVA_HOME": false, "JAVA_VERSION": false, "JAVA_OPTS": false, "JAVA_TEXT_FILE": false,
		"JAVA_SERVICE_HOST": false, "JAVA_SERVICE_PORT": false, "JAVA_PORT_80_TCP_ADDR": false, "JAVA_A_PORT": false,
	} {
		set := variables{name: "1", "OTHER_MODE": "x", "MODE": "x"}
		if _, err := load(config.NewVariables(nil, set).Scope("java")); (err != nil) != isTypo {
			t.Errorf("%s in a process's environment gives %v", name, err)
		}
		if _, err := load(config.NewVariables(set, set).Scope("java")); !slices.Equal(reported(err), []string{name}) {
			t.Errorf("%s in a pipeline gives %v", name, err)
		}
	}
}

func TestAServiceWithTheNodesName(t *testing.T) {
	injected := variables{"N_PORT": "tcp://192.0.2.1:9092", "N_SERVICE_HOST": "192.0.2.1"}
	if got := outcome(config.NewVariables(nil, injected).Scope("n"), "PORT"); got != "80" {
		t.Errorf("the port is %s", got)
	}
	if got := outcome(config.NewVariables(variables{"N_PORT": "81"}, injected).Scope("n"), "PORT"); got != "81" {
		t.Errorf("the declared port is %s", got)
	}
}

func TestSteps(t *testing.T) {
	for _, c := range [][3]string{
		{"", "port", "80"}, {`{port: "81"}`, "port", "81"}, {"{port: }", "port", "80"}, {"{text: 1.10}", "text", "1.10"}, {`{text: "a\0"}`, "text", "a\x00"},
		{`{match: {z: [1.10, True], a: "x, y"}}`, "match", "[{z [1.10 True]} {a [x, y]}]"}, {`{names: "[a][b]"}`, "names", `["[a][b]"]`},
		{`{text: "<${V}> $V ${W:else}${V:else}"}`, "text", `<"a": b> $V else"a": b`}, {`{names: ["${V}", x]}`, "names", `["\"a\": b" "x"]`},
		{`{script: "${W}"}`, "script", "${W}"}, {`{text: "${W}"}`, "text", "text: the variable W is not set"},
		{"{text: [a]}", "text", "text: takes one value, not a list or map: put it in quotes"},
		{"{prot: 1}", "port", "prot: unknown option; the nearest is port"}, {"{port: 1, PORT: 2}", "port", "port: is given twice"},
		{"[a]", "port", "the options must be a map, such as {name: value}"},
	} {
		if got := outcome(stepScope(t, config.NewVariables(variables{"V": `"a": b`}, nil), c[0]+" \n- end"), c[1]); got != c[2] {
			t.Errorf("%s gives %s, want %s", c[0], got, c[2])
		}
	}
}

func TestNodesLoadApartAndLeaveNoTrace(t *testing.T) {
	t.Setenv("N_TEXT", "the process's")
	before := os.Environ()
	var group sync.WaitGroup
	for port := 1; port <= 20; port++ {
		group.Go(func() {
			if got, err := load(config.NewVariables(variables{"N_PORT": fmt.Sprint(port)}, nil).Scope("n")); err != nil || got.Port != port || got.Text != "" {
				t.Errorf("node %d has %+v, %v", port, got, err)
			}
		})
	}
	if group.Wait(); !slices.Equal(os.Environ(), before) {
		t.Error("the environment changed")
	}
}

func TestOptions(t *testing.T) {
	var got []string
	for _, option := range config.OptionsOf[settings]() {
		got = append(got, option.Name+" "+option.Type.String())
	}
	want := "PORT integer|PASSWORD secret|MODE fast, safe|MAX_WAIT duration (s)|TLS_VERIFY boolean|RATIO number|SCRIPT text|TEXT text|TARGET field|" +
		"NAMES list of text|SIZES list of integer|FLAGS map of text → boolean|MATCH map of text → list of text"
	if strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}

func FuzzSettings(f *testing.F) {
	for _, text := range []string{"[a, b]", "{a: [x], <<: {b: y}}", "- &a x\n- *a", `{"a":null}`, "[a][b]", "1e3", "---\n- {? [a]: b}"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		set := variables{}
		for _, option := range config.OptionsOf[settings]() {
			set["N_"+option.Name] = text
		}
		delete(set, "N_PASSWORD")
		_, err := load(config.NewVariables(set, nil).Scope("n"))
		for _, name := range reported(err) {
			if _, known := set[name]; !known {
				t.Errorf("an error names %q, not its variable: %v", name, err)
			}
		}
		var steps config.List[config.Block]
		if steps.Decode("- match: "+text) == nil && !strings.Contains(text, "_file") {
			_, _ = load(config.NewVariables(nil, nil).StepScope(steps[0]))
		}
	})
}
