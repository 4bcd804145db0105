package splitter_test

import (
	"slices"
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
