package useragent_test

import (
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/chain"
	"github.com/numastash/numastash/plugins/filter/mutate"
	"github.com/numastash/numastash/plugins/filter/useragent"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", useragent.Node)
}

func TestALaterStepDoesNotChangeWhatIsCached(t *testing.T) {
	steps := `[{useragent: {source: message, ecs_compatibility: v8}}, {mutate: {add_field: {"[user_agent][os][name]": x}}}]`
	mapper := nodetest.Mapper(t, chain.Node, map[string]string{"CHAIN_STEPS": steps}, useragent.Node, mutate.Node)
	for _, got := range nodetest.Payloads(nodetest.Map(t, mapper, "curl/8.5.0", "curl/8.5.0")) {
		if !strings.Contains(got, `"os":{"name":["Other","x"],`) {
			t.Errorf("got %s", got)
		}
	}
}

func TestALongHeaderFails(t *testing.T) {
	mapper := nodetest.Mapper(t, useragent.Node, map[string]string{"USERAGENT_SOURCE": "message"})
	if reason := nodetest.Map(t, mapper, strings.Repeat("a", 16<<10+1))[0].Reason(); !strings.Contains(reason, "longer than the limit") {
		t.Errorf("the reason is %q", reason)
	}
}
