package cri_test

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testkit/codectest"
)

const (
	stamp    = "2026-03-04T05:06:07.1Z"
	indented = `MULTILINE_PATTERN=^\s`
)

// In a log, 1 and 2 start a line of stdout and stderr, and | ends it. In events they stand for the time and the stream.
var (
	toLog    = strings.NewReplacer("1", stamp+" stdout ", "2", stamp+" stderr ", "|", "\n", "late", "2026-03-04T05:06:13Z stdout ", "TIME", stamp)
	toEvents = strings.NewReplacer(`,"@timestamp":"`+stamp+`","stream":"stdout"}`, "1", `,"@timestamp":"`+stamp+`","stream":"stderr"}`, "2", `{"message":`, "")
)

var cases = []struct{ settings, log, want string }{
	{"", "1F a  b\r|2F:x c||1F |1F", `"a  b"1 "c"2`},
	{"", "1P a|2P x|1P b|2F y|1F", `"xy"2 "ab"1`},
	{"", "1P caf\xc3|2F x|1F \xa9", `"x"2 "café"1`},
	{"", "1F caf\xe9|oops|1X a|2P half|", `"caf\\xE9"1_charsetfailure oops_crifailure ` + stamp + ` stdout X a_crifailure "half"2_crifailure`},
	{"", `{"log":"a\"","stream":"stdout","time":"TIME"}|{"log":"b\r\n","stream":"stdout","time":"TIME"}|{"log":"c"}`, `"a\"b"1 {"log":"c"}_crifailure`},
	{"", `{"log":"a\n","stream":"stderr","attrs":{"k":"v"},"time":"TIME"}`, `"a","@timestamp":"` + stamp + `","stream":"stderr","attrs":{"k":"v"}}`},
	{"CRI_JSON_FIELD=j", `1P {"a":|1F [true]}|1F {oops|1F [3]`, `{"j":{"a":[true]}1 "{oops"1 "[3]"1`},
	{indented, "2F E|1F a|2P  at|1F b|2F  x|2P n|2F ext|1F  c", `"a"1 "E\n at x"2 "b\n c"1 "next"2`},
	{indented, "2F E|lateF a|2F  x", `"E"2 " x"2 "a","@timestamp":"2026-03-04T05:06:13Z","stream":"stdout"}`},
	{"MULTILINE_PATTERN=^E MULTILINE_NEGATE=true", "1F E|1F |1F x|1F |1F E", `"E\n\nx"1 "E"1`},
	{"MULTILINE_PATTERN=,$ MULTILINE_WHAT=next", "1F a,|2F x|1F b|1F c", `"x"2 "a,\nb"1 "c"1`},
	{indented, "1F a|" + strings.Repeat("1F  b|", 6), `"a\n b\n b\n b\n b"1_crifailure " b\n b"1`},
	{"", strings.Repeat("1P a|", 6) + "1F b", `"aaaaaa"1_crifailure "b"1`},
}

func newDecoder(t testing.TB, settings string) codec.Decoder {
	decoder := codectest.Configured(t, "CODEC=cri "+settings)
	decoder.MaxRecordBytes = 205
	return decoder
}

func TestEvents(t *testing.T) {
	for _, c := range cases {
		testkit.Equal(t, c.log, toEvents.Replace(codectest.Records(newDecoder(t, c.settings), toLog.Replace(c.log), true)), c.want)
	}
}

// resumesAnywhere stops after each record, stores the position as a checkpoint does, and goes on.
func resumesAnywhere(t *testing.T, decoder codec.Decoder, log string) {
	var events []string
	var positions []codec.Position
	collect := func(r codec.Record) error {
		events, positions = append(events, r.Failure+string(r.Data)), append(positions, r.After)
		return nil
	}
	if decoder.Decode(strings.NewReader(log), collect) != nil {
		return
	}
	want, wantPositions := events, positions
	for i, position := range wantPositions {
		var from codec.Position
		stored, err := json.Marshal(position)
		testkit.Check(t, errors.Join(err, json.Unmarshal(stored, &from)))
		events = nil
		testkit.Check(t, decoder.Resume(codec.Stream{Reader: strings.NewReader(log[from.Restart:]), From: from}, collect))
		if !slices.Equal(slices.Sorted(slices.Values(events)), slices.Sorted(slices.Values(want[i+1:]))) {
			t.Fatalf("%q after record %d gives %q, want %q", log, i, events, want[i+1:])
		}
	}
}

func TestAnInterruptionGivesNoHalfEvent(t *testing.T) {
	for _, c := range cases {
		decoder, log := newDecoder(t, c.settings), toLog.Replace(c.log)
		want := codectest.Transcript(decoder, strings.NewReader(log))
		for cut := range len(log) {
			var got []string
			for _, line := range codectest.Transcript(decoder, io.MultiReader(strings.NewReader(log[:cut]), iotest.ErrReader(&codec.Interrupted{Err: errors.New("cut")}))) {
				if !strings.HasPrefix(line, "cut:") && !strings.HasPrefix(line, "error:") {
					got = append(got, line)
				}
			}
			testkit.Equal(t, log[:cut], strings.Join(got, " "), strings.Join(want[:min(len(got), len(want))], " "))
		}
	}
}

func FuzzResume(f *testing.F) {
	for _, c := range cases {
		f.Add(c.log)
	}
	decoders := []codec.Decoder{newDecoder(f, ""), newDecoder(f, indented)}
	f.Fuzz(func(t *testing.T, log string) {
		log = toLog.Replace("1F first|" + log[:min(len(log), 300)])
		for _, decoder := range decoders {
			resumesAnywhere(t, decoder, log)
		}
		resumesAnywhere(t, decoders[1], codectest.Gzipped(log))
	})
}

func TestFieldsOfThePath(t *testing.T) {
	id := strings.Repeat("0a", 32)
	for path, want := range map[string]string{
		"/var/log/pods/shop_web-1.a_4f-2a/app/3.log.20260304-050607.gz": `,"kubernetes":{"namespace":"shop","pod":{"name":"web-1.a","uid":"4f-2a"},"container":{"name":"app"}}`,
		"/var/log/containers/web-1_shop_my-app-" + id + ".log":          `,"kubernetes":{"namespace":"shop","pod":{"name":"web-1"},"container":{"name":"my-app"}},"container":{"id":"` + id + `"}`,
		"/var/lib/docker/containers/" + id + "/" + id + "-json.log.1":   `,"container":{"id":"` + id + `"}`,
		`/logs/a"_b_1/c/0.log`: "",
	} {
		var got string
		testkit.Check(t, newDecoder(t, "").Resume(codec.Stream{Reader: strings.NewReader(toLog.Replace("1F a")), Path: path}, func(r codec.Record) error {
			_, got, _ = strings.Cut(string(r.Data), `"stdout"`)
			return nil
		}))
		testkit.Equal(t, path, got, want+"}")
	}
}

func TestWrongSettings(t *testing.T) {
	for setting, want := range map[string]string{"CRI_JSON_FIELD=stream": "would overwrite", "CRI_JSON_FIELD=[a][b]": "plain name", "MULTILINE_WHAT=next": "needs X_MULTILINE_PATTERN"} {
		name, value, _ := strings.Cut(setting, "=")
		if _, err := nodetest.NewDecoder(map[string]string{"CODEC": "cri", name: value}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", setting, err)
		}
	}
}
