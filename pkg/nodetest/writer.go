package nodetest

import (
	"maps"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
)

// NewWriter makes a sink that has a fallback, from options without their prefix. Later ones win.
// $NAME is any other variable of the container.
func NewWriter(tb testing.TB, d *node.Definition, options ...map[string]string) (*node.Writer, error) {
	all := map[string]string{"ON_REJECT": "fallback"}
	for _, some := range options {
		maps.Copy(all, some)
	}
	variables := map[string]string{}
	for name, value := range all {
		if plain, isPlain := strings.CutPrefix(name, "$"); isPlain {
			variables[plain] = value
		} else {
			variables[config.Prefix(d.Name)+name] = value
		}
	}
	writer, err := (&node.Host{Catalog: Catalog(), Variables: config.NewVariables(variables, nil)}).NewWriter(d)
	if err == nil {
		tb.Cleanup(func() { _ = writer.Close() }) // a test that cares calls Close
	}
	return writer, err
}

var statusWords = map[node.Status]string{node.Stored: "stored", node.Failed: "retry", node.Fallback: "rejected"}

// Answers writes one batch. It returns a word for each answer, stored, retry or rejected, and all the reasons.
func Answers(tb testing.TB, writer *node.Writer, payloads ...string) (answers, reasons string) {
	tb.Helper()
	results, err := writer.Write(tb.Context(), Messages(payloads...))
	check(tb, err)
	var words []string
	for _, result := range results {
		words = append(words, statusWords[result.Status])
		reasons += result.Reason
	}
	return strings.Join(words, " "), reasons
}
