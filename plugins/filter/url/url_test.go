package urlfilter_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	urlfilter "github.com/numastash/numastash/plugins/filter/url"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", urlfilter.Node)
}
