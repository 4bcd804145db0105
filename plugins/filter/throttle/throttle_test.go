package throttle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/throttle"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", throttle.Node)
}

// An event is its key, its second and its id, where 0 is none. In the answers, x is throttled.
func TestCounts(t *testing.T) {
	for _, c := range []struct{ name, settings, events, want string }{
		{"between two counts", "BEFORE_COUNT=2 AFTER_COUNT=3", "a 0 0, a 1 0, b 1 0, a 2 0, a 3 0", "x.x.x"},
		{"periods start with the first event", "AFTER_COUNT=1", "a 30 0, a 89 0, a 90 0, a 29 0, a -30 0, a -31 0", ".x..x."},
		{"a period from the event", "AFTER_COUNT=1 PERIOD=%{key}", "5 0 0, 5 4 0, 5 5 0, a 0 0, a 59 0, a 60 0", ".x..x."},
		{"an old period is forgotten", "AFTER_COUNT=1 MAX_AGE=120", "a 0 0, a 120 0, a 1 0, a 180 0, a 2 0", "..x.."},
		{"an idle key is forgotten", "AFTER_COUNT=1 PERIOD=900 MAX_AGE=100", "a 0 0, a 200 0, b 301 0, a 302 0", ".x.."},
		{"an event from the future ends no other key", "AFTER_COUNT=1", "a 0 0, b 99999 0, a 1 0", "..x"},
		{"too many counters", "AFTER_COUNT=1 MAX_COUNTERS=2", "a 0 0, b 0 0, a 0 0, c 0 0, a 0 0, b 0 0", "..x.x."},
		{"a redelivery gets its first answer, and does not count", "BEFORE_COUNT=2 AFTER_COUNT=3 MAX_COUNTERS=-1", "a 0 1, a 0 1, a 0 2, a 0 2, a 0 3, a 0 4, a 0 2, a 99 4", "xx...x.x"},
	} {
		variables := map[string]string{"THROTTLE_KEY": "%{key}", "THROTTLE_ADD_TAG": "x"}
		for setting := range strings.FieldsSeq(c.settings) {
			name, value, _ := strings.Cut(setting, "=")
			variables["THROTTLE_"+name] = value
		}
		var batch []event.Message
		for written := range strings.SplitSeq(c.events, ",") {
			var key string
			var second, id int64
			_, _ = fmt.Sscan(written, &key, &second, &id)
			m := event.Message{Payload: fmt.Appendf(nil, `{"key":%q}`, key), EventTime: time.Unix(second, 0)}
			if id > 0 {
				m.ID = event.NewID(fmt.Sprint(id))
			}
			batch = append(batch, m)
		}
		out, _, err := nodetest.Mapper(t, throttle.Node, variables).Map(t.Context(), batch)
		got := ""
		for _, m := range out {
			got += slices.Concat(m.Tags, []string{"."})[0]
		}
		if err != nil || got != c.want {
			t.Errorf("%s: got %s (%v), want %s", c.name, got, err, c.want)
		}
	}
}
