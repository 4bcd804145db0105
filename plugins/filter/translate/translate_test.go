package translate_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/translate"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", translate.Node)
}

func write(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFiles(t *testing.T) {
	for name, text := range map[string]string{
		"a.YML": "\uFEFFno: 1,5\r\nb: 2\r\n", "a.json": `{"no": "1,5"}`, "a.csv": "\uFEFFno,\"1,5\"\r\n\r\nb,2", "b.csv": "no;1,5\n;\nb;2\n", "c.csv": "b\t2\nno\t1,5",
		"d.csv": "# codes; \"old, new\r\n#2026\r\nno ; 1,5 \r\nb;2", "e.csv": "#f00,red\nno, \"1,5\"\n",
	} {
		path := filepath.Join(t.TempDir(), name)
		write(t, path, text)
		mapper := nodetest.Mapper(t, translate.Node, map[string]string{"TRANSLATE_SOURCE": "message", "TRANSLATE_DICTIONARY_PATH": path})
		if got := nodetest.Payloads(nodetest.Map(t, mapper, "no"))[0]; got != `{"message":"no","translation":"1,5"}` {
			t.Errorf("%s gives %s", name, got)
		}
	}
}

func TestAnEmptyFileThatIsNeverRefreshed(t *testing.T) {
	for name, text := range map[string]string{"a.csv": "", "b.csv": "# none yet\n", "a.json": "\n", "a.yaml": "---\n# none yet\n"} {
		path := filepath.Join(t.TempDir(), name)
		write(t, path, text)
		mapper := nodetest.Mapper(t, translate.Node, map[string]string{
			"TRANSLATE_SOURCE": "message", "TRANSLATE_DICTIONARY_PATH": path, "TRANSLATE_REFRESH_INTERVAL": "-1", "TRANSLATE_FALLBACK": "none",
		})
		if got := nodetest.Payloads(nodetest.Map(t, mapper, "a"))[0]; got != `{"message":"a","translation":"none"}` {
			t.Errorf("%s gives %s", name, got)
		}
	}
}

func TestRefresh(t *testing.T) {
	synctest.Test(t, testRefresh)
}

func testRefresh(t *testing.T) {
	for behaviour, lost := range map[string]string{"merge": `{"message":2}`, "replace": "b"} {
		path := filepath.Join(t.TempDir(), "a.yaml")
		write(t, path, "{a: 1, b: 2}")
		mapper := nodetest.Mapper(t, translate.Node, map[string]string{
			"TRANSLATE_SOURCE": "message", "TRANSLATE_TARGET": "message", "TRANSLATE_DICTIONARY_PATH": path,
			"TRANSLATE_REFRESH_INTERVAL": "1m", "TRANSLATE_REFRESH_BEHAVIOUR": behaviour,
		})
		for _, text := range []string{"{a: 3}", "{broken", ""} {
			write(t, path, text)
			time.Sleep(time.Minute)
			synctest.Wait()
			if got := nodetest.Payloads(nodetest.Map(t, mapper, "a", "b")); !slices.Equal(got, []string{`{"message":3}`, lost}) {
				t.Errorf("%s after %q gives %s", behaviour, text, got)
			}
		}
	}
}
