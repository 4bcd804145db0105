package file_test

import (
	"strings"
	"testing"
)

func TestWhatIsLeftOut(t *testing.T) {
	const atEnd, young = "START_POSITION=end", "IGNORE_OLDER=600"
	for name, c := range map[string]struct {
		settings string
		steps    []string
	}{
		"the end holds at the first start only": {atEnd, []string{"write|a.log|old\nha", "start", "expect", "append|a.log|lf\n", "expect|half", "write|b.log|1\n", "expect|1",
			"stop", "append|a.log|2\n", "write|c.log|3\n", "start", "expect|2|3"}},
		"the end without a checkpoint":   {atEnd + " STATE_URL=none", []string{"write|a.log|old\n", "start", "expect", "append|a.log|1\n", "expect|1"}},
		"the end of rotated files":       {atEnd, []string{"write|a.log.1|older\n", "gzip|a.log.1|a.log.2.gz", "write|a.log|old\n", "start", "expect", "restart", "append|a.log|1\n", "expect|1"}},
		"the end of a table":             {atEnd + " CODEC=csv", []string{"write|a.log|id,name\n1,ann\n", "start", "expect", "restart", "append|a.log|2,bo\n", `expect|{"id":"2","name":"bo"}`}},
		"the end in UTF-16":              {atEnd, []string{"write|a.log|\xff\xfeo\x00l\x00d\x00\n\x00", "start", "expect", "append|a.log|1\x00\n\x00", "expect|1"}},
		"the end and then a rotation":    {atEnd, []string{"write|a.log|old\n", "start", "expect", "stop", "append|a.log|1\n", "gzip|a.log|a.log.1.gz", "write|a.log|2\n", "pause", "start", "expect|1|2"}},
		"an old file until it grows":     {young, []string{"write|a.log|old\n", "age|a.log", "write|b.log|1\n", "start", "expect|1", "append|a.log|2\n", "expect|2"}},
		"an old file that is moved here": {young, []string{"start", "expect", "write|x|old\n", "age|x", "rename|x|a.log", "expect", "append|a.log|1\n", "expect|1"}},
		"age leaves no gap in a log":     {"IGNORE_OLDER=50ms", []string{"write|a.log|", "start", "expect", "append|a.log|1\n", "expect|1", "stop", "rename|a.log|a.log.2", "pause", "write|a.log.1|2\n", "write|a.log|3\n", "pause", "start", "expect|2|3"}},
		"excluded names and paths":       {"EXCLUDE=['b.*','DIR/c*']", []string{"write|a.log|1\n", "write|b.log|no\n", "write|c.log|no\n", "start", "expect|1"}},
		"an excluded rotation is ended":  {"EXCLUDE=*.gz", []string{"write|b.log.gz|" + gzipped("no\n"), "write|a.log|1\n", "start", "expect|1", "stop", "append|a.log|2\n", "gzip|a.log|a.log.1.gz", "write|a.log|3\n", "pause", "start", "expect|2|3"}},
		"a file that is excluded later":  {"", []string{"write|a.log|1\n", "start", "expect|1", "stop", "set|FILE_EXCLUDE|a.log", "append|a.log|no\n", "write|b.log|2\n", "start", "expect|2"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := script{t: t, dir: t.TempDir() + "/"}
			s.variables = map[string]string{"FILE_PATH": s.dir + "*.log*", "FILE_MODE": "streaming", "FILE_INTERVAL": "10ms", "STATE_URL": "file://" + t.TempDir()}
			for setting := range strings.FieldsSeq(strings.ReplaceAll(c.settings, "DIR/", s.dir)) {
				name, value, _ := strings.Cut(setting, "=")
				if name != "STATE_URL" {
					name = "FILE_" + name
				}
				s.variables[name] = value
			}
			s.play(c.steps...)
		})
	}
}
