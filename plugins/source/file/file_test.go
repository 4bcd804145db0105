package file_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/file"
	"github.com/numastash/numastash/test/testkit"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

// Each step is a word and its arguments, with | between. "expect" takes the next events, and then finds no more.
func TestStreaming(t *testing.T) {
	whole := gzipped("a\nb")
	for name, c := range map[string]struct {
		codec string
		steps []string
	}{
		"new files and new lines":                      {"line", []string{"expect", "append|a.log|1\n", "expect|1", "append|b.log|2\n", "expect|2", "append|a.log|3\n", "expect|3"}},
		"half a line waits":                            {"line", []string{"append|a.log|\uFEFF1\r\nha", "expect|1", "pause", "expect", "restart", "append|a.log|lf\r", "expect", "append|a.log|\n", "expect|half"}},
		"rotation out of the glob":                     {"line", []string{"append|a.log|1\n", "expect|1", "append|a.log|2\nlast", "rename|a.log|a.old", "expect|2|last", "append|a.log|1\n", "expect|1"}},
		"rotation within the glob":                     {"line", []string{"append|a.log|1\n", "expect|1", "stop", "append|a.log|2\n", "rename|a.log|z.log", "append|a.log|3\n", "start", "expect|2|3"}},
		"rotation during a stop":                       {"line", []string{"append|a.log|1\n", "expect|1", "stop", "append|a.log|2\n", "rename|a.log|a.old", "append|a.log|3\n", "start", "expect|2|3"}},
		"a deleted file's last lines":                  {"line", []string{"append|a.log|1\n", "expect|1", "append|a.log|2\n", "delete|a.log", "expect|2"}},
		"copy and truncate":                            {"line", []string{"append|a.log|1\n", "expect|1", "stop", "append|a.log|2\n", "copy|a.log|a.log.1", "write|a.log|3\n", "start", "expect|2|3", "restart", "expect"}},
		"two rotations during a stop":                  {"line", []string{"append|a.log|1\n", "expect|1", "stop", "append|a.log|2\n", "gzip|a.log|a.log.2.gz", "delete|a.log", "pause", "append|a.log.1|3\n", "append|a.log|4\n", "start", "expect|2|3|4", "restart", "expect"}},
		"files that were rotated before the start":     {"line", []string{"stop", "write|a.log.1|old\n", "age|a.log.1", "append|a.log|1\n", "start", "expect|1", "rename|a.log.1|a.log.2", "rename|a.log|a.log.1", "append|a.log|2\n", "expect|2"}},
		"a date before the extension":                  {"line", []string{"append|a.log|1\n", "expect|1", "stop", "append|a.log|2\n", "copy|a.log|a-20260101.log", "write|a.log|3\n", "start", "expect|2|3"}},
		"a copy long before the truncation":            {"line", []string{"append|a.log|1\n", "expect|1", "copy|a.log|a.1.log", "pause", "append|a.log|2\n", "expect|2", "write|a.log|3\n", "expect|3"}},
		"a late write to a rotated file":               {"line", []string{"append|a.log|1\n", "expect|1", "rename|a.log|a.log.1", "pause", "restart", "append|a.log.1|2\n", "expect|2"}},
		"a compressed table goes on":                   {"csv", []string{"append|a.log|id\n1\n", `expect|{"id":"1"}`, "stop", "append|a.log|2\n", "gzip|a.log|a.log.1.gz", "write|a.log|id\n3\n", "start", `expect|{"id":"2"}|{"id":"3"}`}},
		"a log that is rotated out of sight":           {"line", []string{"append|a.log|1\n", "expect|1", "stop", "mkdir|far", "mkdir|far/away", "rename|a.log|far/away/a.log.1", "append|a.log|2\n", "start", "expect|_sourcefailure|2"}},
		"a growing log that is truncated":              {"line", []string{"append|a.log|1\n", "expect|1", "append|a.log|2\n", "expect|2", "write|a.log|3\n", "expect|_sourcefailure|3"}},
		"a file that is touched":                       {"line", []string{"append|a.log|" + strings.Repeat("\n", 3000) + "1\n", "expect|1", "touch|a.log", "expect"}},
		"a file that is made again":                    {"line", []string{"append|a.log|1\n", "expect|1", "delete|a.log", "pause", "append|a.log|1\n", "expect|1"}},
		"a copy that is compressed with an old time":   {"line", []string{"append|a.log|1\n", "expect|1", "copy|a.log|a.log.1", "write|a.log|2\n", "expect|2", "stop", "append|a.log.1|3\n", "gzip|a.log.1|a.log.1.gz", "age|a.log.1.gz", "delete|a.log.1", "start", "expect|3"}},
		"truncation":                                   {"line", []string{"append|a.log|one\n", "expect|one", "write|a.log|2\n", "expect|2"}},
		"a rewrite that is longer":                     {"line", []string{"append|a.log|1\n", "expect|1", "stop", "write|a.log|2\n3\n", "start", "expect|_sourcefailure|2|3"}},
		"a rewrite of the same size":                   {"line", []string{"append|a.log|1\n", "expect|1", "stop", "write|a.log|2\n", "start", "expect|_sourcefailure|2"}},
		"a log that is deleted during a stop":          {"line", []string{"append|a.log|1\n", "expect|1", "stop", "append|a.log|2\n", "delete|a.log", "start", "expect|_sourcefailure", "restart", "expect"}},
		"two files with the same bytes":                {"line", []string{"append|a.log|ok\n", "expect|ok", "append|b.log|ok\n", "expect|ok"}},
		"a link to a file that is read":                {"line", []string{"append|a.log|1\n", "link|a.log|current.log", "expect|1"}},
		"a compressed file":                            {"line", []string{"append|a.log|" + whole, "expect|a|b", "restart", "expect"}},
		"a further gzip member":                        {"line", []string{"append|a.log|" + gzipped("a\n"), "expect|a", "restart", "append|a.log|" + gzipped("b\n"), "expect|b"}},
		"a damaged file is told once":                  {"line", []string{"append|a.log|\x1f\x8b", "expect|_sourcefailure", "restart", "expect"}},
		"a whole file":                                 {"plain", []string{"append|a.log|1\n2", "expect|1\n2", "restart", "expect"}},
		"half a JSON value waits":                      {"json", []string{"append|a.log|{\"a\":1}\n{\n\"a\"", `expect|{"a":1}`, "append|a.log|:2}", `expect|{"a":2}`, "append|a.log|\n12", "expect", "append|a.log|3\n", "expect|123"}},
		"each file has its own header after a restart": {"csv", []string{"append|1.log|id,name\n1,ann\n", `expect|{"id":"1","name":"ann"}`, "stop", "append|1.log|2,bo\n", "append|2.log|city,id\nOslo,3\n", "start", `expect|{"id":"2","name":"bo"}|{"city":"Oslo","id":"3"}`}},
		"a quoted newline waits":                       {"csv", []string{"append|a.log|id,note\n1,\"up\n", "pause", "expect", "append|a.log|down\"\n", `expect|{"id":"1","note":"up\ndown"}`}},
		"an array goes on":                             {"json", []string{"append|a.log|[{\"a\":1},", `expect|{"a":1}`, "restart", "append|a.log|{\"a\":2}]", `expect|{"a":2}`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir() + "/"
			s := script{t: t, dir: dir, variables: map[string]string{
				"FILE_PATH": dir + "*.log", "FILE_MODE": "streaming", "FILE_CODEC": c.codec, "FILE_INTERVAL": "10ms", "STATE_URL": "file://" + t.TempDir(),
			}}
			for _, step := range append([]string{"start"}, c.steps...) {
				word, rest, _ := strings.Cut(step, "|")
				if err := s.do(word, rest); err != nil {
					t.Fatalf("%q: %v", step, err)
				}
			}
		})
	}
}

type script struct {
	t         *testing.T
	dir       string
	variables map[string]string
	source    *nodetest.Source
	passes    *file.PassWatcher
	// isRunning says that the source has been read, which starts it, and not closed.
	isRunning bool
}

// takeForSurveys reads until so many more surveys have ended, however slow the machine is.
func (s *script) takeForSurveys(count int) (messages []event.Message) {
	s.isRunning = true
	for range count {
		testkit.Await(s.t, "the source looks at its files", func() bool {
			more, err := s.source.Take(10, 0)
			testkit.Check(s.t, err)
			messages = append(messages, more...)
			return s.passes.HasSurveyed()
		})
	}
	return messages
}

// The first survey to be seen may be an old one and the second under way, so only the fourth shows a whole new pass.
const surveysForAPass = 4

func (s *script) awaitPass() {
	for n := 0; s.isRunning && n < surveysForAPass; n++ {
		testkit.Await(s.t, "the source looks at its files", s.passes.HasSurveyed)
	}
}

func (s *script) do(word, rest string) error {
	name, argument, _ := strings.Cut(rest, "|")
	switch word {
	case "start":
		var definition *node.Definition
		s.passes, definition = file.NewPassWatcher()
		s.source = nodetest.StartSource(s.t, definition, s.variables)
	case "stop":
		s.isRunning = false
		return s.source.Close()
	case "restart":
		return errors.Join(s.do("stop", ""), s.do("start", ""))
	case "set":
		s.variables[name] = argument
	case "pause":
		s.awaitPass()
		time.Sleep(100 * time.Millisecond)
		s.awaitPass()
	case "append":
		f, _ := os.OpenFile(s.dir+name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		_, err := f.WriteString(argument)
		return errors.Join(err, f.Close())
	case "write":
		return os.WriteFile(s.dir+name, []byte(argument), 0o600)
	case "rename":
		return os.Rename(s.dir+name, s.dir+argument)
	case "copy":
		content, err := os.ReadFile(s.dir + name)
		return errors.Join(err, os.WriteFile(s.dir+argument, content, 0o600))
	case "gzip":
		content, err := os.ReadFile(s.dir + name)
		return errors.Join(err, os.WriteFile(s.dir+argument, []byte(gzipped(string(content))), 0o600))
	case "touch":
		later := time.Now().Add(time.Second)
		return os.Chtimes(s.dir+name, later, later)
	case "age":
		return os.Chtimes(s.dir+name, time.Now(), time.Now().Add(-time.Hour))
	case "mkdir":
		return os.Mkdir(s.dir+name, 0o700)
	case "link":
		return os.Symlink(name, s.dir+argument)
	case "delete":
		return os.Remove(s.dir + name)
	default:
		want := strings.FieldsFunc(rest, func(r rune) bool { return r == '|' })
		got, err := s.source.Take(len(want), 20*time.Second)
		more, _ := s.source.Take(10, 120*time.Millisecond)
		if texts := nodetest.Texts(slices.Concat(got, more, s.takeForSurveys(surveysForAPass))); err != nil || !slices.Equal(texts, want) {
			return errors.Join(fmt.Errorf("got %q", texts), err)
		}
	}
	return nil
}

func TestBatchesWithACheckpointReadOnlyWhatIsNew(t *testing.T) {
	padding := strings.Repeat("\n", 2000)
	// Each step is done, and then a batch must give the texts after the arrow.
	for name, c := range map[string]struct {
		codec string
		steps []string
	}{
		"new lines and files":                       {"line", []string{"append|a|1\n2\n→1|2", "append|b|3→3", "append|c|→", "append|a|4\n→4"}},
		"a line that was being written":             {"line", []string{"append|a|1\nha→1|ha", "append|b|→", "append|a|lf\n2\n→_sourcefailure|half|2", "append|a|3\n→3"}},
		"a line end that comes late":                {"line", []string{"append|a|1\n2→1|2", "append|a|\r\n3\n→3"}},
		"a line end that comes late in UTF-16":      {"line", []string{"append|a|\xff\xfe1\x00→1", "append|a|\r\x00\n\x002\x00\n\x00→2"}},
		"half a row in a file that is appended to":  {"csv", []string{`append|a|x,y` + "\n1,2\n" + `→{"x":"1","y":"2"}`, "append|a|3,12→", "append|a|3456\n→" + `{"x":"3","y":"123456"}`}},
		"a last line that stays as it is":           {"line", []string{"append|a|1\n→1", "append|a|2→", "append|b|→2", "append|b|→"}},
		"a file that is touched":                    {"line", []string{"write|a|1" + padding + padding + "→1", "touch|a→"}},
		"a file that is written again":              {"line", []string{"write|a|1\n→1", "write|a|1\n→1"}},
		"a file that is rewritten to the same size": {"line", []string{"write|a|" + padding + "1" + padding + "→1", "write|a|" + padding + "2" + padding + "→2"}},
		"a file that is compressed":                 {"line", []string{"append|a|1\n→1", "append|a|2\n→2", "gzip|a|a.gz→", "delete|a→"}},
		"a row that was being written":              {"csv", []string{`append|a|x,y` + "\n" + `1,2→{"x":"1","y":"2"}`, "append|a|3\n→_sourcefailure|" + `{"x":"1","y":"23"}`}},
		"JSON needs no line end":                    {"json", []string{`append|a|{"a":1}→{"a":1}`, `append|a|{"a":2}→{"a":2}`}},
		"an edit in the middle":                     {"line", []string{"write|a|" + padding + "1" + padding + "→1", "write|a|" + padding + "2" + padding + "3\n→2|3", "append|a|4\n→4"}},
	} {
		s := script{t: t, dir: t.TempDir() + "/"}
		variables := map[string]string{"FILE_PATH": s.dir + "*", "FILE_CODEC": c.codec, "FILE_INTERVAL": "10ms", "STATE_URL": "file://" + t.TempDir()}
		for i, step := range c.steps {
			action, want, _ := strings.Cut(step, "→")
			word, rest, _ := strings.Cut(action, "|")
			_ = s.do(word, rest)
			if got, err := nodetest.StartSource(t, file.Node, variables).All(); err != nil || strings.Join(nodetest.Texts(got), "|") != want {
				t.Errorf("%s, step %d: got %q and %v", name, i, nodetest.Texts(got), err)
			}
		}
	}
}

func TestAnEditIsNoticedAfterAStopInTheMiddleOfAFile(t *testing.T) {
	path, padding, rest := t.TempDir()+"/a", strings.Repeat("\n", 2000), strings.Repeat("line\n", 100_000)
	variables := map[string]string{"FILE_PATH": path, "STATE_URL": "file://" + t.TempDir()}
	for _, c := range []struct{ first, end string }{{"1", ""}, {"2", "more\n"}} {
		testkit.Check(t, os.WriteFile(path, []byte(padding+c.first+"\n"+rest+c.end), 0o600))
		source := nodetest.StartSource(t, file.Node, variables)
		got, err := source.Take(1000, 20*time.Second)
		testkit.Check(t, errors.Join(err, source.Close()))
		if texts := nodetest.Texts(got); !slices.Contains(texts, c.first) {
			t.Errorf("the line %s is not among %.40q", c.first, strings.Join(texts, "|"))
		}
	}
}

func TestShardsSplitTheFiles(t *testing.T) {
	dir := t.TempDir() + "/"
	for n := range 60 {
		_ = os.WriteFile(fmt.Sprint(dir, n), fmt.Appendln(nil, n), 0o600)
	}
	var all []string
	for replica := range 4 {
		got, err := nodetest.StartSource(t, file.Node, map[string]string{"FILE_PATH": dir + "*", "FILE_SHARDS": "3", "NUMAFLOW_REPLICA": fmt.Sprint(replica)}).All()
		if all = append(all, nodetest.Texts(got)...); err != nil || len(got) == 0 != (replica == 3) {
			t.Errorf("replica %d read %d files: %v", replica, len(got), err)
		}
	}
	if slices.Sort(all); len(all) != 60 || len(slices.Compact(all)) != 60 {
		t.Errorf("together they read %v", all)
	}
}

// The stored checkpoint has all of the file, on a volume that has been mounted anew since.
func TestCheckpointOfVersion1Opens(t *testing.T) {
	store, modified := t.TempDir(), time.Unix(1796083200, 0)
	err := os.CopyFS(store, os.DirFS("testdata/version-1"))
	t.Chdir(t.TempDir())
	if err := errors.Join(err, os.WriteFile("log", []byte("1\n2\n"), 0o600), os.Chtimes("log", modified, modified)); err != nil {
		t.Fatal(err)
	}
	s := script{t: t, variables: map[string]string{"FILE_PATH": "log", "FILE_MODE": "streaming", "FILE_INTERVAL": "10ms", "STATE_URL": "file://" + store}}
	if err := errors.Join(s.do("start", ""), s.do("expect", ""), s.do("append", "log|3\n"), s.do("expect", "3")); err != nil {
		t.Error(err)
	}
}
