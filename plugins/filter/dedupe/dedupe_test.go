package dedupe_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/filter/dedupe"
	"github.com/numastash/numastash/test/testkit"
)

// An event is its fields, its second and its id, where 0 is none. In the answers, x is dropped.
func TestRepeats(t *testing.T) {
	for _, c := range []struct {
		name      string
		inCluster bool
		events    string
		want      string
	}{
		{"within the period of the last that passed", false, `"a":1 0 0; "a":1 0 0; "a":1 59 0; "a":1 60 0; "a":1 1 0; "a":1 0 0`, ".xx.x."},
		{"types and fields stay apart", false, `"a":1 0 0; "a":"1" 0 0; "b":1 0 0; "a":1,"b":1 0 0; "a":11 0 0`, "....."},
		{"escapes, null and other fields do not count", false, `"a":"A" 0 0; "a":"\u0041" 0 0; "c":2,"b":null,"a":"A" 0 0`, ".xx"},
		{"without any of the fields", false, `"c":1 0 0; "c":1 0 0`, ".."},
		{"a time that cannot be read", false, `"a":1 0 0; "a":1,"@timestamp":"soon" 0 0`, ".."},
		{"the oldest is forgotten", false, `"a":1 0 0; "a":2 0 0; "a":3 0 0; "a":2 0 0; "a":1 0 0`, "...x."},
		{"a redelivery", false, `"a":1 0 1; "a":1 0 2; "a":1 0 1; "a":1 0 2`, ".x.x"},
		{"a redelivery with a new time, after another has passed", false, `"a":1 0 1; "a":1 60 2; "a":1 61 1; "a":1 62 2`, "...."},
		{"a redelivery after its values were forgotten", false, `"a":1 0 1; "a":2 0 2; "a":3 0 3; "a":1 0 4; "a":1 0 1`, "....."},
		{"a redelivery without an id", true, `"a":1,"c":1 0 0; "a":1 1 0; "a":1,"c":2 0 0`, ".x."},
	} {
		host := node.Host{InCluster: c.inCluster, Variables: config.NewVariables(map[string]string{"DEDUPE_FIELDS": "[a, b]", "DEDUPE_MAX_KEYS": "2"}, nil)}
		mapper, err := host.NewMapper(dedupe.Node)
		testkit.Check(t, err)
		got := ""
		for written := range strings.SplitSeq(c.events, ";") {
			var fields string
			var second, id int64
			_, _ = fmt.Sscan(written, &fields, &second, &id)
			m := event.Message{Payload: []byte("{" + fields + "}"), EventTime: time.Unix(second, 0)}
			if id > 0 {
				m.ID = event.NewID(fmt.Sprint(id))
			}
			_, dropped, err := mapper.Map(t.Context(), []event.Message{m})
			testkit.Check(t, err)
			got += string(".x"[dropped])
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
