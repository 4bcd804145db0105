package mask_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/mask"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", mask.Node)
}

func TestAnEarlierVertexsReasonLosesItsQuotes(t *testing.T) {
	mapper := nodetest.Mapper(t, mask.Node, map[string]string{"MASK_FIELDS": "{pin: redact}", "MASK_KEY": "k"})
	out, _, err := mapper.Map(t.Context(), []event.Message{{Payload: []byte(`{"pin":"s3cret"}`), Metadata: []byte(`{"error":"convert: \"s3cret\" is no integer"}`)}})
	if err != nil || out[0].Reason() != `convert: "…" is no integer` {
		t.Errorf("got %s, %v", out[0].Metadata, err)
	}
}

func BenchmarkMask(b *testing.B) {
	for _, cards := range []int{1, 50_000} {
		var list []string
		for i := range cards {
			list = append(list, fmt.Sprintf(`"4111-1111-%08d"`, i))
		}
		all := strings.Join(list, ",")
		in := fmt.Sprintf(`{"message":%q,"card":[%s],"host":"web-1","status":200}`, "paid with "+all, all)
		mapper := nodetest.Mapper(b, mask.Node, map[string]string{"MASK_FIELDS": "{card: {keep_last: 4}}", "MASK_KEY": "k"})
		b.Run(fmt.Sprint(cards), func(b *testing.B) {
			for b.Loop() {
				nodetest.Map(b, mapper, in)
			}
		})
	}
}

func TestTheIDOfAMaskedEventDependsOnTheKey(t *testing.T) {
	idUnder := func(key string) event.ID {
		mapper := nodetest.Mapper(t, mask.Node, map[string]string{"MASK_FIELDS": "{pin: redact}", "MASK_KEY": key})
		out, _, err := mapper.Map(t.Context(), []event.Message{{Payload: []byte(`{"pin":"1234"}`), ID: event.NewID("here")}})
		if err != nil {
			t.Fatal(err)
		}
		return out[0].ID
	}
	if first, again, other := idUnder("a"), idUnder("a"), idUnder("b"); first != again || first == other {
		t.Errorf("the ids are %s and %s under one key, and %s under another", first, again, other)
	}
}
