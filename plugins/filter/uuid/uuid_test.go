package uuid_test

import (
	"regexp"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/uuid"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", uuid.Node)
}

func TestDataFlowExampleAndOverwrite(t *testing.T) {
	want := regexp.MustCompile(`^{"message":"uuid test message","userId":"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"}$`)
	for overwrite, in := range map[string]string{"false": `{"message":"uuid test message"}`, "true": `{"message":"uuid test message","userId":1}`} {
		mapper := nodetest.Mapper(t, uuid.Node, map[string]string{"UUID_TARGET": "userId", "UUID_OVERWRITE": overwrite})
		if got := nodetest.Payloads(nodetest.Map(t, mapper, in, in)); !want.MatchString(got[0]) || got[0] == got[1] {
			t.Errorf("got %s", got)
		}
	}
}
