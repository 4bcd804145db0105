package file_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/sink/file"
)

func TestWrite(t *testing.T) {
	for name, c := range map[string]struct {
		path     string
		before   map[string]string
		in       []string
		want     map[string]string
		rejected []int
	}{
		"each event goes to its file, in order": {
			path: "%{+yyyy}/%{app}.log", in: []string{`{"app":"a","message":"1"}`, `{"app":"b","message":"2"}`, `{"app":"a","message":"3"}`},
			want: map[string]string{"2026/a.log": "1\n3\n", "2026/b.log": "2\n"},
		},
		"a file is appended to": {path: "f", before: map[string]string{"f": "old\n"}, in: []string{"new"}, want: map[string]string{"f": "old\nnew\n"}},
		"half a line is ended":  {path: "f", before: map[string]string{"f": "ol"}, in: []string{"new"}, want: map[string]string{"f": "ol\nnew\n"}},
		"a field cannot leave its name": {
			path: "in/%{message}/f", in: []string{"..", ".", "../../x", "/etc", `a\b`, "a\x00b", "%2F", "\xff"},
			want: map[string]string{
				"in/%2E%2E/f": "..\n", "in/%2E/f": ".\n", "in/..%2F..%2Fx/f": "../../x\n", "in/%2Fetc/f": "/etc\n",
				"in/a%5Cb/f": "a\\b\n", "in/a%00b/f": "a\x00b\n", "in/%252F/f": "%2F\n", "in/%5CxFF/f": "\xff\n",
			},
		},
		"nor with the template's help": {path: "in/.%{message}/f", in: []string{"."}, want: map[string]string{"in/.%2E/f": ".\n"}},
		"an event without a usable path is rejected alone": {
			path: "%{app}/f", before: map[string]string{"taken": ""},
			in:   []string{`{}`, `{"app":""}`, `{"app":"ok","message":"m"}`, `{"app":"taken"}`, `{"app":"` + strings.Repeat("x", 300) + `"}`},
			want: map[string]string{"ok/f": "m\n", "taken": ""}, rejected: []int{0, 1, 3, 4},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for path, content := range c.before {
				if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			var rejected []int
			for i, result := range write(t, c.path, c.in...) {
				if result.Status == node.Fallback {
					rejected = append(rejected, i)
				}
			}
			if got := allFiles(t); !maps.Equal(got, c.want) || !slices.Equal(rejected, c.rejected) {
				t.Errorf("got %q with %v rejected, want %q with %v", got, rejected, c.want, c.rejected)
			}
		})
	}
}

func TestFullDiskIsRetried(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	if result := write(t, "/dev/full", "a")[0]; result.Status != node.Failed || !strings.Contains(result.Reason, "no space") {
		t.Errorf("got %+v", result)
	}
}

func TestCSVHeader(t *testing.T) {
	for before, want := range map[string]string{
		"":                      "a,b\n1,2\n1,2\n",
		"a,":                    "a,b\n1,2\n1,2\n",
		"a,b\n0,0\n":            "a,b\n0,0\n1,2\n1,2\n",
		"\uFEFF\"a\",\"b\"\r\n": "\uFEFF\"a\",\"b\"\r\n1,2\n1,2\n",
		"a,b,c\n":               "a,b,c\n",
	} {
		t.Chdir(t.TempDir())
		if err := os.WriteFile("f", []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		options := map[string]string{"FILE_PATH": "f", "FILE_CODEC": "csv", "FILE_CSV_COLUMNS": "[a, b]"}
		writeWith(t, options, `{"a":1,"b":2}`)
		result := writeWith(t, options, `{"a":1,"b":2}`)[0]
		if got := allFiles(t)["f"]; got != want || (result.Status == node.Fallback) != (want == before) {
			t.Errorf("%q becomes %q, with %+v", before, got, result)
		}
	}
}

func TestParquetIsAFileForEachBatch(t *testing.T) {
	t.Chdir(t.TempDir())
	options := map[string]string{"FILE_PATH": "out/%{app}.parquet", "FILE_CODEC": "parquet", "FILE_PARQUET_SCHEMA": "{n: long}"}
	for range 2 {
		if results := writeWith(t, options, `{"app":"a","n":1}`, `{"app":"b","n":"x"}`, `{"app":"a"}`); results[1].Status != node.Fallback {
			t.Errorf("got %+v", results)
		}
	}
	files := allFiles(t)
	for path, content := range files {
		opened, err := parquet.OpenFile(strings.NewReader(content), int64(len(content)))
		if fits, _ := filepath.Match("out/a-*-0.parquet", path); err != nil || opened.NumRows() != 2 || !fits {
			t.Errorf("%s: %v", path, err)
		}
	}
	if len(files) != 2 {
		t.Errorf("there are %d files", len(files))
	}
}

func TestWholeIsAFileForEachEvent(t *testing.T) {
	t.Chdir(t.TempDir())
	writeWith(t, map[string]string{"FILE_PATH": "f.png", "FILE_CODEC": "whole", "FILE_EXTENSION": "png"}, "one\xff", `{"two": 2}`)
	files := allFiles(t)
	if contents := slices.Sorted(maps.Values(files)); !slices.Equal(contents, []string{"one\xff", `{"two": 2}`}) {
		t.Errorf("the files are %q", files)
	}
	for name := range files {
		if !strings.HasPrefix(name, "f-") || !strings.HasSuffix(name, ".png") {
			t.Errorf("a file is named %s", name)
		}
	}
}

func write(t *testing.T, path string, payloads ...string) []node.Result {
	t.Helper()
	return writeWith(t, map[string]string{"FILE_PATH": path, "FILE_CODEC": "line"}, payloads...)
}

func writeWith(t *testing.T, variables map[string]string, payloads ...string) []node.Result {
	t.Helper()
	variables["FILE_ON_REJECT"] = "fallback"
	host := node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(variables, nil)}
	writer, err := host.NewWriter(file.Node)
	if err != nil {
		t.Fatal(err)
	}
	results, err := writer.Write(t.Context(), nodetest.Messages(payloads...))
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func allFiles(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	if err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		files[path] = string(content)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

// The test plays a process that was killed after it had announced a write and made a part of it.
func TestAWriteThatAKillHasCutIsUndone(t *testing.T) {
	for name, c := range map[string]struct{ codec, written, want string }{
		"half a line":                     {"line", "1\n12", "a\nnew\n"},
		"a line end inside a cell":        {"csv", "\"up\n", "a\nnew\n"},
		"all of it":                       {"line", "1\n1234567\n", "a\n1\n1234567\nnew\n"},
		"another program's line after it": {"line", "12x\n", "a\n12x\nnew\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			_ = os.WriteFile("f", []byte("a\n"), 0o600)
			before, _ := os.Stat("f")
			if err := file.AnnounceWrite("f", before, len("1\n1234567\n")); err != nil {
				t.Fatal(err)
			}
			_ = os.WriteFile("f", []byte("a\n"+c.written), 0o600)
			options := map[string]string{"FILE_PATH": "f", "FILE_CODEC": c.codec}
			if c.codec == "csv" {
				options["FILE_CSV_COLUMNS"] = "[a]"
			}
			writeWith(t, options, `{"a":"new","message":"new"}`)
			if got := allFiles(t); !maps.Equal(got, map[string]string{"f": c.want}) {
				t.Errorf("got %q", got)
			}
		})
	}
}
