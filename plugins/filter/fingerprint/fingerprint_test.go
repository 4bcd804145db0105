package fingerprint_test

import (
	"regexp"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/fingerprint"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", fingerprint.Node)
}

func TestMethodsWithoutAKnownResult(t *testing.T) {
	for method, want := range map[string]string{"uuid": `"fingerprint":"[0-9a-f-]{36}"`, "murmur3_128": `"fingerprint":"[0-9a-f]{32}"`} {
		mapper := nodetest.Mapper(t, fingerprint.Node, map[string]string{"FINGERPRINT_METHOD": method})
		got := nodetest.Payloads(nodetest.Map(t, mapper, `{"message":7}`, `{"message":"7"}`))
		if shape := regexp.MustCompile(want); shape.FindString(got[0]) == "" || shape.FindString(got[0]) == shape.FindString(got[1]) {
			t.Errorf("%s gives %s", method, got)
		}
	}
}
