package syslog_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/syslog"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", syslog.Node)
}

// Whatever the text, its end is kept, and nothing panics.
func FuzzFilter(f *testing.F) {
	for _, seed := range []string{
		"<34>Oct 11 22:14:15 host su[1]: ", `<165>1 2003-10-11T22:14:15.003Z h a 1 ID [a@1 b="c\]"][d] `, "<189>12: *Mar  1 18:46:11.123 UTC: %A-5-B: ", "Mar 4 2026 05:06:07", "<1",
	} {
		f.Add(seed)
	}
	mapper := nodetest.Mapper(f, syslog.Node, nil)
	f.Fuzz(func(t *testing.T, text string) {
		payload, _ := json.Marshal(map[string]string{"message": text + " - - - - - - theEnd"})
		out := nodetest.Map(t, mapper, string(payload))[0]
		if !strings.Contains(string(out.Payload), "theEnd") || strings.Contains(out.Reason(), "panic") {
			t.Fatalf("got %s: %s", out.Payload, out.Reason())
		}
		payload, _ = json.Marshal(map[string]string{"message": text})
		if reason := nodetest.Map(t, mapper, string(payload))[0].Reason(); strings.Contains(reason, "panic:") {
			t.Fatal(reason)
		}
	})
}
