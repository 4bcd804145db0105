package complete_test

import (
	"slices"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/reduce/complete"
)

func TestCases(t *testing.T) {
	nodetest.RunReducer(t, "testdata/cases.yaml", complete.Node)
}

func TestTheWindowCanBeTheBounds(t *testing.T) {
	reduction := nodetest.Reduction(t, complete.Node, map[string]string{"COMPLETE_STEP": "500ms", "COMPLETE_START": "window", "COMPLETE_END": "window"})
	half := nodetest.EventTime.Add(500 * time.Millisecond).UTC().Format("2006-01-02T15:04:05.000Z")
	if got := nodetest.Payloads(nodetest.Reduce(t, reduction, "{}")); !slices.Equal(got, []string{"{}", `{"@timestamp":"` + half + `"}`}) {
		t.Errorf("got %s", got)
	}
}
