package test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/test/testkit"
)

func TestFirewallCEFExample(t *testing.T) {
	t.Parallel()
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		dir := withExamples(t)
		numastash(t, dir, "run", grpc, "examples/firewall-cef/pipeline.yaml")
		for name, want := range map[string][]string{
			"alerts":   {"2026-03-04T05:06:11.000Z Port scan", "2026-03-04T05:06:15.000Z SQL injection", "2026-03-04T05:06:30.000Z Administrator locked out"},
			"review":   {"2026-03-04T05:06:09.000Z Connection denied", "2026-03-04T05:06:20.000Z Crawler slowed"},
			"archive":  {"2026-03-04T05:06:07.000Z Connection allowed"},
			"unparsed": {" <134>Mar  4 05:06:12 fw1 last message repeated 3 times"},
		} {
			var got []string
			for line := range strings.Lines(testkit.ReadFile(t, dir, "out", name+".jsonl")) {
				var e struct {
					At            string `json:"@timestamp"`
					Name, Message string
				}
				testkit.Check(t, json.Unmarshal([]byte(line), &e))
				got = append(got, e.At+" "+e.Name+e.Message)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s: %s has %q, want %q", grpc, name, got, want)
			}
		}
	}
}
