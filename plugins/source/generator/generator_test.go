package generator_test

import (
	"os"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/generator"
	"github.com/numastash/numastash/test/testkit"
)

func TestEvents(t *testing.T) {
	host, _ := os.Hostname()
	for want, variables := range map[string]map[string]string{
		`{"message":"Hello world!","host":"HOST","sequence":0}`: {"GENERATOR_MODE": "batch"},
		`{"message":"a","event":{"original":"a","sequence":0},"host":{"name":"HOST"}} {"message":"a","event":{"original":"a","sequence":1},"host":{"name":"HOST"}}`: {
			"GENERATOR_MESSAGE": "a", "GENERATOR_COUNT": "2", "NUMASTASH_ECS_COMPATIBILITY": "v8",
		},
		`{"message":"","host":"HOST","sequence":0}`: {"GENERATOR_LINES": `[""]`, "GENERATOR_COUNT": "1"},
		`{"host":"own","sequence":0} {"n":1,"host":"HOST","sequence":0}`: {
			"GENERATOR_LINES": `['{"host":"own"}', '{"n":1}']`, "GENERATOR_COUNT": "1", "GENERATOR_CODEC": "json",
		},
	} {
		messages, err := nodetest.StartSource(t, generator.Node, variables).All()
		testkit.Check(t, err)
		testkit.Equal(t, "events", strings.Join(nodetest.Payloads(messages), " "), strings.ReplaceAll(want, "HOST", host))
	}
}

func TestWithoutACountItRunsUntilItIsStopped(t *testing.T) {
	source := nodetest.StartSource(t, generator.Node)
	testkit.Received(t, source, 2000)
	source.Stop()
	_, err := source.All()
	testkit.Check(t, err)
}
