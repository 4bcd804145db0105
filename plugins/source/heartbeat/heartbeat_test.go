package heartbeat_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/heartbeat"
	"github.com/numastash/numastash/test/testkit"
)

func TestEvents(t *testing.T) {
	host, _ := os.Hostname()
	for want, variables := range map[string]map[string]string{
		`{"message":"ok","host":"HOST"}`:                      {"HEARTBEAT_MODE": "batch"},
		`{"host":"HOST","clock":1} {"host":"HOST","clock":2}`: {"HEARTBEAT_MESSAGE": "sequence", "HEARTBEAT_COUNT": "2", "HEARTBEAT_INTERVAL": "1ms"},
		`{"message":"up","host":{"name":"HOST"},"event":{"sequence":1772600767}}`: {
			"HEARTBEAT_MESSAGE": "up", "HEARTBEAT_COUNT": "1", "HEARTBEAT_SEQUENCE": "epoch", "HEARTBEAT_ECS_COMPATIBILITY": "v8", "NUMASTASH_NOW": "2026-03-04T05:06:07Z",
		},
	} {
		messages, err := nodetest.StartSource(t, heartbeat.Node, variables).All()
		testkit.Check(t, err)
		testkit.Equal(t, "events", strings.Join(nodetest.Payloads(messages), " "), strings.ReplaceAll(want, "HOST", host))
	}
}

func TestItWaitsForTheInterval(t *testing.T) {
	source := nodetest.StartSource(t, heartbeat.Node)
	testkit.Received(t, source, 1)
	if early, _ := source.Take(1, 100*time.Millisecond); len(early) > 0 {
		t.Error("a second beat came at once")
	}
	testkit.Check(t, source.Close())
}
