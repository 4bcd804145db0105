package splitter_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/splitter"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", splitter.Node)
}

func TestBytesThatAreNotUTF8(t *testing.T) {
	for _, c := range []struct {
		option, value, in string
		want              []string
	}{
		{"SEQUENCE", `\xff`, "\x80a\xff\xfe", []string{"\x80a", "\xfe"}},
		{"FORMAT", "xml", "<?xml version='1.0' encoding='EUC-KR'?><r><a>\xb0\xa1</a></r>", []string{"<a>가</a>"}},
		{"FORMAT", "json", "\xff\xfe[\x001\x00]\x00", []string{"1"}},
	} {
		mapper := nodetest.Mapper(t, splitter.Node, map[string]string{"SPLITTER_" + c.option: c.value})
		if out := nodetest.Map(t, mapper, c.in); !slices.Equal(nodetest.Payloads(out), c.want) || out[0].Failed() {
			t.Errorf("%q gives %q %s", c.in, nodetest.Payloads(out), out[0].Tags)
		}
	}
}

// BenchmarkSplitter gives the time for a payload of 100 records.
func BenchmarkSplitter(b *testing.B) {
	const record = `{"id":1001,"customer":"Corner Shop","price":24.90}`
	for _, c := range []struct{ format, payload string }{
		{"binary", strings.Repeat("1001,Corner Shop,24.90\n", 100)},
		{"json", "[" + strings.Repeat(record+",", 99) + record + "]"},
		{"xml", "<orders>" + strings.Repeat(`<order id="1001"><customer>Corner Shop</customer><price>24.90</price></order>`, 100) + "</orders>"},
	} {
		b.Run(c.format, func(b *testing.B) {
			mapper := nodetest.Mapper(b, splitter.Node, map[string]string{"SPLITTER_FORMAT": c.format})
			b.SetBytes(int64(len(c.payload)))
			for b.Loop() {
				if out := nodetest.Map(b, mapper, c.payload); len(out) != 100 {
					b.Fatalf("%d outputs", len(out))
				}
			}
		})
	}
}
