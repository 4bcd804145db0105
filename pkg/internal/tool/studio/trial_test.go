package studio

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/internal/tool/pipetest"
)

func TestATrialCountsEachWayAndWritesNothing(t *testing.T) {
	f := serve(t, web(t))
	trial := f.tryLines(webLines)
	for key, want := range map[string]string{
		"box:steps:": "4 1 1 [1 2 3 4]", "edge:steps:all": "2 0 0 [1 2]", "edge:steps:alerts": "1 0 0 [2]", "edge:steps:failures": "1 0 0 [4]",
		"outcome:dropped:": "1 0 0 [3]", "reason:0:": "1 0 0 [4]", "edge:all:failures": "0 0 0 []",
	} {
		var numbers []int
		for _, e := range ask[eventList](f, "trials/"+trial.ID+"/events?place="+url.QueryEscape(key), nil).Events {
			numbers = append(numbers, e.Number)
		}
		if c := trial.Counts[key]; fmt.Sprint(c.In, c.Failed, c.Dropped, numbers) != want {
			t.Errorf("%s has %+v and the events %v, want %s", key, c, numbers, want)
		}
	}
	if files, _ := filepath.Glob(f.beside("*")); len(files) != 1 {
		t.Errorf("there are the files %q", files)
	}
}

func TestATrialEndsWhenItsTracesFillTheLimit(t *testing.T) {
	var line bytes.Buffer
	writer := gzip.NewWriter(&line)
	_, _ = writer.Write([]byte(strings.Repeat("x", 500_000) + "\n"))
	check(t, writer.Close())
	f := serve(t, "sources: {lines: {stdin: {}}}\nsinks: {a: {stdout: {}}, b: {stdout: {}}, c: {stdout: {}}}\n")
	trial := ask[trialAnswer](f, "trials", sample{Bytes: bytes.Repeat(line.Bytes(), 5000)})
	if trial.Cut == "" || trial.Events == 0 || trial.Events > 200 || trial.Counts["box:c:"].In != trial.Events {
		t.Errorf("it is %+v", trial)
	}
}

func TestASourcesCharsetIsForFilesAndNotForPastedText(t *testing.T) {
	for charset, file := range map[string]string{"ISO-8859-1": "caf\xe9", "UTF-16LE": "c\x00a\x00f\x00\xe9\x00"} {
		f := serve(t, "sources: {lines: {stdin: {charset: "+charset+"}}}\nsinks: {out: {stdout: {}}}\n")
		events := ""
		for _, given := range []sample{{Bytes: []byte(file)}, {Text: "café"}} {
			events = "trials/" + ask[trialAnswer](f, "trials", given).ID + "/events"
			if list := ask[eventList](f, events, nil); list.Events[0].Start != "café" {
				t.Errorf("%s: %+v gives %+v", charset, given, list)
			}
		}
		if saved := ask[savedTest](f, events+"/0/test", testRequest{}); !strings.Contains(saved.YAML, "{message: café}") {
			t.Errorf("%s: the test is %s", charset, saved.YAML)
		}
	}
}

func TestFailuresOfSourcesAndSinksHaveTheirReasons(t *testing.T) {
	f := serve(t, "sources: {lines: {stdin: {codec: json}}}\nsinks: {out: {file: {path: '%{app}.log'}}}\nfailures: {stdout: {}}\n")
	trial := f.tryLines(`{"app":"a"}` + "\n{}\n{}\nnone\n")
	var got []string
	for _, r := range trial.Reasons {
		got = append(got, fmt.Sprint(r.Box, " ", r.Count))
	}
	if !slices.Equal(got, []string{"out 2", "lines 1"}) || trial.Counts["edge:out:failures"].In != 2 || trial.Counts["box:failures:"].In != 3 {
		t.Errorf("it is %+v", trial)
	}
}

func TestReasonsThatDifferOnlyInTheirValuesAreOne(t *testing.T) {
	var all reasons
	for i := range 1000 {
		all.of("a", "date")(fmt.Sprintf("%q at %d is no date", strings.Repeat(`"x`, i%7), i))
		all.of("a", "script")(strings.Repeat("x", i%100+1))
	}
	list := all.commonest(concealerOf(nil))
	if len(list) != 2+maxReasonsOfStep || list[0].Count != 1000 || !list[0].Varies || list[1].Text != "other reasons" || list[1].Count != 800 {
		t.Errorf("they are %+v", list)
	}
}

func runSavedTests(f *fixture) (names []string) {
	f.t.Helper()
	file, err := pipetest.Read(pipetest.PathFor(f.path))
	check(f.t, err)
	results, err := file.Run(f.t.Context(), pipetest.Options{Catalog: catalog, Environ: map[string]string{}, Timeout: time.Minute})
	check(f.t, err)
	for _, result := range results {
		names = append(names, strings.Join(append([]string{result.Name}, result.Problems...), ": "))
	}
	return names
}

func TestASavedTestHasTheLinesOfItsEvent(t *testing.T) {
	const window = "stages: {w: {window: 1h, combine: {}}}\nsinks: {out: {from: w, stdout: {}}}"
	for _, c := range []struct {
		source, rest, text string
		index              int
		want               string
	}{
		{"stdin: {}", "", "\uFEFFa\r\n\r\nb\r\n\r\nc", 1, "[b]"},
		{"stdin: {codec: csv}", "", "x,y\n1,2\n3,\"4\n5\"\n6,7\n", 1, `[x,y 3,"4 5"]`},
		{`stdin: {codec: multiline, multiline_pattern: '^\s'}`, "", "a\n b\nc\n d\n e\nf\n", 1, "[c  d  e]"},
		{"stdin: {codec: json}", "", "{\"a\":1}\n{\"a\":2}\n", 0, `[{"a":1}]`},
		{"numaflow: {generator: {}}", "", "a\n\nb\n", 1, "[b]"},
		{"stdin: {}", window, "a\nb\n", 2, "[a b]"},
	} {
		if c.rest == "" {
			c.rest = "sinks: {out: {stdout: {}}}"
		}
		f := serve(t, "sources: {lines: {"+c.source+"}}\n"+c.rest)
		saved := ask[savedTest](f, fmt.Sprintf("trials/%s/events/%d/test", f.tryLines(c.text).ID, c.index), testRequest{Name: "it: works"})
		var tests []struct{ In []string }
		check(t, yaml.Unmarshal([]byte(saved.YAML), &tests))
		if got, results := fmt.Sprint(tests[0].In), runSavedTests(f); got != c.want || !slices.Equal(results, []string{"it: works"}) {
			t.Errorf("%s: it has %s, want %s, and gives %q:\n%s", c.source, got, c.want, results, saved.YAML)
		}
	}
}

func TestSavingLeavesTheOtherTestsAsTheyAre(t *testing.T) {
	f := serve(t, web(t))
	const earlier = "# Ours.\ntests:\n  - name: wrong # on purpose\n    in: GET 200 a\n    out: {all: []}\n"
	check(t, os.WriteFile(f.beside("web.test.yaml"), []byte(earlier), 0o600))
	trial := ask[trialAnswer](f, "trials", sample{Text: `{"message":"x"}`, At: "steps", Stubs: "grok: {set: {status: 500}}"})
	ask[savedTest](f, "trials/"+trial.ID+"/events/0/test", testRequest{})
	text, results := readFile(t, f.beside("web.test.yaml")), runSavedTests(f)
	if !strings.HasPrefix(text, earlier) || !strings.Contains(text, "status: 500}\n") || !strings.HasPrefix(results[0], "wrong: all got 1 event") || results[1] != "test 2" {
		t.Errorf("they give %q:\n%s", results, text)
	}
}

func TestSavingKeepsEveryByteOfTheTestFile(t *testing.T) {
	const added = "- in:\n    - b\n  out:\n    out:\n      - event: {message: b}\n        tags: []\n"
	const first = "- {in: a, out: {out: [has: {message: 'a'}]}}   # one\n"
	indented := func(by, text string) string {
		return by + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+by) + "\n"
	}
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for _, c := range []struct{ before, added, after string }{
		{"# Ours.\n\n\ntests:\n" + first, added, ""},
		{"tests:\n" + indented("    ", first) + "\n    # Two.\n" + indented("    ", first), "\n" + indented("    ", added), "\n# The clock.\nnow: 2020-01-01T00:00:00Z\n"},
		{crlf("\uFEFFtests: # all\n" + first), crlf(added), "\r\n"},
		{"tests:\n" + strings.TrimSpace(first), "\n" + added, ""},
		{"now:    2020-01-01T00:00:00Z\n\n", "tests:\n" + indented("  ", added), ""},
		{"# None yet.\n\n\n# Soon.\n", "tests:\n" + indented("  ", added), ""},
	} {
		f := serve(t, "sources: {lines: {stdin: {}}}\nsinks: {out: {stdout: {}}}")
		check(t, os.WriteFile(f.beside("web.test.yaml"), []byte(c.before+c.after), 0o600))
		ask[savedTest](f, "trials/"+f.tryLines("b").ID+"/events/0/test", testRequest{})
		if got, want := readFile(t, f.beside("web.test.yaml")), c.before+c.added+c.after; got != want {
			t.Errorf("it is %q, want %q", got, want)
		}
	}
}

func TestASavedTestPassesOrIsRefused(t *testing.T) {
	for steps, want := range map[string]string{
		"[uuid: {target: id}]":                      "has: {message: b}",
		"[uuid: {target: id}, key: {fields: [id]}]": "would not pass",
	} {
		f := serve(t, "sources: {lines: {stdin: {}}}\nsinks: {out: {stdout: {}}}\nsteps: "+steps)
		check(t, os.WriteFile(f.beside("web.test.yaml"), []byte("tests: [{in: a, never: {out: [text: x]}}]"), 0o600))
		_, answer := f.send("api/trials/"+f.tryLines("b").ID+"/events/0/test", testRequest{})
		if results := runSavedTests(f); !strings.Contains(answer, want) || strings.Contains(fmt.Sprint(results), ":") {
			t.Errorf("%s gives %s, and the tests %q", steps, answer, results)
		}
	}
}

func TestTheStepsOfALongTrialAreWorkedOutWhenAskedFor(t *testing.T) {
	steps := strings.Repeat("mutate: {rename: {a: b}}, ", 2000)
	f := serve(t, "sources: {lines: {stdin: {}}}\nsinks: {out: {stdout: {}}}\n"+
		"steps: ["+steps+"{dedupe: {fields: message}}, {if: '[message] == \"last\"', then: [date: {match: [message, ISO8601]}]}]")
	var text strings.Builder
	for i := range 3 * maxKeptSteps / 2000 {
		fmt.Fprintln(&text, i)
	}
	count := strings.Count(text.String(), "\n")
	trial := f.tryLines(text.String() + "last\n0\n")
	if c := trial.Counts["box:steps:"]; trial.Cut != "" || c.In != count+2 || c.Failed != 1 || c.Dropped != 1 || trial.Reasons[0].Step != "2002.then.1-date" {
		t.Fatalf("it is %+v", trial)
	}
	for index, want := range map[int]string{0: "is false", count - 1: "is false", count: "is true", count + 1: `{"id":"2001-dedupe","dropped":true}`} {
		if _, shown := f.send(fmt.Sprintf("api/trials/%s/events/%d", trial.ID, index), nil); !strings.Contains(shown, want) || !strings.Contains(shown, `"2000-mutate"`) {
			t.Errorf("event %d lacks %s, and ends in %s", index+1, want, shown[max(0, len(shown)-600):])
		}
	}
}

func TestATestFileNamesThePipelineWhereItsOwnNameDoesNot(t *testing.T) {
	f := serve(t, web(t), func(o *Options) {
		renamed := strings.TrimSuffix(o.Paths[0], ".yaml") + ".yml"
		check(t, os.Rename(o.Paths[0], renamed))
		o.Paths[0] = renamed
	})
	ask[savedTest](f, "trials/"+f.tryLines(webLines).ID+"/events/0/test", testRequest{})
	if text := readFile(t, f.beside("web.test.yaml")); !strings.HasPrefix(text, "pipeline: [web.yml]\n") || !slices.Equal(runSavedTests(f), []string{"test 1"}) {
		t.Error(text)
	}
}

func TestWhenNoTestIsSaved(t *testing.T) {
	for existing, want := range map[string]string{
		"pipeline: other.yaml\ntests: [{in: a}]\n": "tests another pipeline",
		"stubs: {grok: {fail: no}}\n":              "does not reach all",
		"tests: [\n":                               "not YAML",
		"# The pipeline changes.\n":                "has changed",
	} {
		f := serve(t, web(t))
		check(t, os.WriteFile(f.beside("web.test.yaml"), []byte(existing), 0o600))
		trial := f.tryLines(webLines)
		if want == "has changed" {
			f.save(web(t) + "name: other\n")
		}
		status, answer := f.send("api/trials/"+trial.ID+"/events/0/test", testRequest{})
		if status == http.StatusOK || !strings.Contains(answer, want) || readFile(t, f.beside("web.test.yaml")) != existing {
			t.Errorf("with %q it gives %d %s", existing, status, answer)
		}
	}
}
