package stopwords_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/stopwords"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", stopwords.Node)
}

func BenchmarkStopwords(b *testing.B) {
	nodetest.Bench(b, nodetest.Mapper(b, stopwords.Node, map[string]string{"STOPWORDS_LANGUAGE": "en"}), `{"tokens":["The","disk","of","the","server","is","full"]}`)
}
