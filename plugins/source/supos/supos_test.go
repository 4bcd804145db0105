package supos_test

import (
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/supos"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

const tower = "plant.towers.t1"

func variables(t *testing.T, server *testserver.SupOS) map[string]string {
	return map[string]string{
		"SUPOS_ENDPOINT": server.URL, "SUPOS_ACCESS_KEY": "ak", "SUPOS_SECRET_KEY": "the-secret", "SUPOS_INSTANCE": tower, "SUPOS_ATTRIBUTES": "[plant.top, plant.bottom]",
		"SUPOS_MODE": "batch", "STATE_URL": "file://" + t.TempDir(),
	}
}

func TestTheHistoryIsPagedAndResumedWithoutRepeats(t *testing.T) {
	server, start := testserver.NewSupOS(t), time.Now().Add(-3*time.Hour).Truncate(time.Second)
	for n := range 1000 {
		server.Add(tower+".plant.top", start.Add(time.Duration(n)*10*time.Second), n)
	}
	server.Add(tower+".plant.top", time.Now().Add(-5*time.Second), "in the overlap")
	own := variables(t, server)
	own["SUPOS_START"] = start.UTC().Format(time.RFC3339)
	first, err := nodetest.StartSource(t, supos.Node, own).All()
	testkit.Check(t, err)
	testkit.Equal(t, "events", len(first), 1001)
	testkit.Equal(t, "the first", string(first[0].Payload), `{"instance":"plant.towers.t1","attribute":"plant.top","time":"`+own["SUPOS_START"]+`","value":0}`)
	if !first[0].EventTime.Equal(start) || first[0].ID.IsZero() {
		t.Errorf("it has the time %s and the id %s", first[0].EventTime, first[0].ID)
	}

	server.Add(tower+".plant.bottom", time.Now().Add(-20*time.Second), "late")
	second, err := nodetest.StartSource(t, supos.Node, own).All()
	if got := nodetest.Payloads(second); err != nil || len(got) != 1 || !strings.HasSuffix(got[0], `"value":"late"}`) {
		t.Errorf("the second run gave %q, %v", got, err)
	}
}

func TestACurrentValueComesWhenItIsNew(t *testing.T) {
	server := testserver.NewSupOS(t)
	own := variables(t, server)
	own["SUPOS_VALUES"] = "current"
	poll := func() string {
		messages, err := nodetest.StartSource(t, supos.Node, own).All()
		testkit.Check(t, err)
		return strings.Join(nodetest.Payloads(messages), "\n")
	}
	server.Add(tower+".plant.top", nodetest.EventTime, 25.5)
	if got := poll(); !strings.Contains(got, `"value":25.5`) || !strings.Contains(got, "the reply lacks plant.bottom") {
		t.Errorf("the first poll gave %s", got)
	}
	server.Add(tower+".plant.bottom", nodetest.EventTime, 7)
	testkit.Equal(t, "the second poll", poll(), `{"instance":"plant.towers.t1","attribute":"plant.bottom","time":"2026-03-04T05:06:07.000Z","value":7,"status":"0"}`)
	testkit.Equal(t, "the third", poll(), "")
}

func TestAWrongKeyEndsABatchAndIsNotShown(t *testing.T) {
	_, err := nodetest.StartSource(t, supos.Node, variables(t, testserver.NewSupOS(t)), map[string]string{"SUPOS_SECRET_KEY": "another-key", "SUPOS_VALUES": "current"}).All()
	if err == nil || !strings.Contains(err.Error(), "401") || strings.Contains(err.Error(), "another-key") {
		t.Errorf("got %v", err)
	}
}
