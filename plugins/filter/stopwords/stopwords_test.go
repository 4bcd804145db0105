package stopwords_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/stopwords"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", stopwords.Node)
}
