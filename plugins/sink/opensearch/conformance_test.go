package opensearch_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/plugins/filter/chain"
	"github.com/numastash/numastash/plugins/filter/date"
	"github.com/numastash/numastash/plugins/filter/grok"
	filesink "github.com/numastash/numastash/plugins/sink/file"
	"github.com/numastash/numastash/plugins/sink/opensearch"
	filesource "github.com/numastash/numastash/plugins/source/file"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) {
	testkit.Main(m, opensearch.Node, opensearch.Elasticsearch, filesource.Node, chain.Node, grok.Node, date.Node, filesink.Node)
}

func TestSinksConform(t *testing.T) {
	for _, name := range []string{"opensearch", "elasticsearch"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			conformance.Sink(t, func(t *testing.T) conformance.Destination {
				server, prefix := testserver.NewOpenSearch(t), config.Prefix(name)
				server.Create(1)
				return conformance.Destination{
					Command: testkit.Command("sink "+name, options{prefix + "HOSTS": server.URL, prefix + "INDEX": server.Index}),
					Stored:  func() []string { return sources(server) }, Outage: &server.Gate, Unacceptable: []byte(`{"n":"x"}`),
				}
			})
		})
	}
}
