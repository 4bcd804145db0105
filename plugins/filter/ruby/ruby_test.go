package ruby_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/chain"
	"github.com/numastash/numastash/plugins/filter/ruby"
)

type variables = map[string]string

func TestCases(t *testing.T) {
	t.Parallel()
	nodetest.Needs(t, "ruby")
	nodetest.Run(t, "testdata/cases.yaml", ruby.Node)
}

// Each payload is code to run.
func TestAFailureCostsOneEvent(t *testing.T) {
	t.Parallel()
	nodetest.Needs(t, "ruby", "/proc/self/statm")
	mapper := nodetest.Mapper(t, ruby.Node, variables{
		"RUBY_INIT": "@ready = 'served'", "RUBY_CODE": "eval(event.get('message'))", "RUBY_TIMEOUT": "5s",
		"NUMASTASH_MAX_RECORD_BYTES": "1000000", "NUMASTASH_MAX_OUTPUTS": "5",
	})
	for code, reason := range map[string]string{
		"event.get(nil)":                                "name must be a String, not nil",
		"event.get('a[b]')":                             "is not a field reference",
		"event.set('[message][a]', 1)":                  "the field above it is not a hash",
		"event.set('a', Set[])":                         "cannot hold a Set",
		"event.set('@timestamp', 'today')":              "takes a LogStash::Timestamp",
		"event.sprintf('%{+qqq}')":                      "ArgumentError",
		"LogStash::Timestamp.new('2026-02-30')":         "is not an ISO 8601 time",
		"new_event_block.call({})":                      "takes a LogStash::Event",
		"9.times { new_event_block.call(event.clone) }": "NUMASTASH_MAX_OUTPUTS",
		"event.set('a', 'x' * 1_000_001)":               "NUMASTASH_MAX_RECORD_BYTES",
		"event.set('a', 300.times.reduce(1) { [_1] })":  "NUMASTASH_MAX_DEPTH",
		"a = []; event.set('a', a << a)":                "SystemStackError",
		"java.lang.System.nanoTime":                     "needs JRuby's Java classes",
		"raise 255.chr":                                 "RuntimeError",
		"exit":                                          "SystemExit",
		"puts 'bye'; exit!(3)":                          "ended with exit status 3, after printing: bye",
		"'x' * 400_000_000":                             "MAX_MEMORY_BYTES",
		"sleep":                                         "timed out after 5s",
	} {
		out := nodetest.Map(t, mapper, code, "fork; event.set('message', @ready)")
		if got := nodetest.Payloads(out); len(got) != 2 || got[1] != `{"message":"served"}` || !strings.Contains(out[0].Reason(), reason) {
			t.Errorf("%s gave %q, because %q; want the reason %q", code, got, out[0].Reason(), reason)
		}
	}
}

func TestStepsShareOneInterpreter(t *testing.T) {
	t.Parallel()
	nodetest.Needs(t, "ruby")
	steps := "- ruby: {init: '@@calls = 0; @@pids = Set[]', code: 'event.tag(%q(t))'}\n" +
		strings.Repeat("- ruby: {init: '@own = 0', code: '@@pids << $$; event.set(%q(n), [@own += 1, @@calls += 1, @@pids.size])'}\n", 200) +
		"- ruby: {code: 'event.remove(%q(tags))'}"
	out := nodetest.Map(t, nodetest.Mapper(t, chain.Node, variables{"CHAIN_STEPS": steps}, ruby.Node), "{}", "{}")
	if got := nodetest.Payloads(out); !slices.Equal(got, []string{`{"n":[1,200,1]}`, `{"n":[2,400,1]}`}) || out[0].Tags != nil {
		t.Errorf("got %q, with the tags %q", got, out[0].Tags)
	}
}

func TestAnEventIsKeptForLater(t *testing.T) {
	t.Parallel()
	nodetest.Needs(t, "ruby")
	mapper := nodetest.Mapper(t, ruby.Node, variables{"RUBY_CODE": "new_event_block.call(@last) if @last; @last = event.clone; event.cancel"})
	if got := nodetest.Payloads(nodetest.Map(t, mapper, `{"a":1}`, `{"b":2}`, `{"c":3}`)); !slices.Equal(got, []string{`{"a":1}`, `{"b":2}`}) {
		t.Errorf("got %q", got)
	}
}

func TestCheckingRunsNothing(t *testing.T) {
	t.Parallel()
	nodetest.Needs(t, "ruby")
	folder := t.TempDir()
	trace := "File.write(" + strconv.Quote(filepath.Join(folder, "ran")) + ", '')"
	script := filepath.Join(t.TempDir(), "script.rb")
	if err := os.WriteFile(script, []byte("BEGIN { "+trace+" }\n"+trace), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		variables variables
		want      string
		isNote    bool
	}{
		{variables: variables{"RUBY_INIT": "BEGIN { " + trace + " }; END { " + trace + " }; " + trace, "RUBY_CODE": "end; " + trace + "; tap do"}},
		{variables: variables{"RUBY_PATH": script}},
		{variables: variables{"RUBY_CODE": "org = 'java.lang.Error'; org.size # java_import"}},
		{variables: variables{"RUBY_INIT": "1\n)", "RUBY_CODE": "1"}, want: "RUBY_INIT: line 2: "},
		{variables: variables{"RUBY_CODE": "1\njava.util.UUID.randomUUID"}, want: "RUBY_CODE: line 2 needs JRuby's Java classes", isNote: true},
		{variables: variables{"RUBY_CODE": "(", "RUBY_INTERPRETER": "no-ruby"}, want: "TARGET=ruby", isNote: true},
	} {
		host := node.Host{Variables: config.NewVariables(c.variables, nil), Checking: true}
		_, err := host.NewMapper(ruby.Node)
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) || errors.Is(err, node.ErrNotHere) != c.isNote {
			t.Errorf("%v gave %v, want %q", c.variables, err, c.want)
		}
	}
	if files, _ := os.ReadDir(folder); len(files) > 0 {
		t.Error("the code has run")
	}
}
