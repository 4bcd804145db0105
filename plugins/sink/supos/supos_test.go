package supos_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/sink/supos"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, supos.Node) }

func TestItConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		server := testserver.NewSupOS(t)
		return conformance.Destination{
			Command: testkit.Command("sink supos", map[string]string{
				"SUPOS_ENDPOINT": server.URL, "SUPOS_ACCESS_KEY": "ak", "SUPOS_SECRET_KEY": "the-secret", "SUPOS_INSTANCE": "plant.pumps.pump", "SUPOS_ATTRIBUTES": "{message: message}",
			}),
			Outage: server, Unacceptable: []byte(`{"other":1}`),
			Stored: func() (records []string) {
				for _, value := range server.Values("plant.pumps.pump.message") {
					records = append(records, value.(string))
				}
				return records
			},
		}
	})
}

func TestEachEventNamesOneInstance(t *testing.T) {
	server := testserver.NewSupOS(t)
	writer, err := nodetest.NewWriter(t, supos.Node, map[string]string{
		"ENDPOINT": server.URL, "ACCESS_KEY": "ak", "SECRET_KEY": "the-secret", "INSTANCE": "plant.pumps.%{pump}", "ATTRIBUTES": "{power: kw, colour: colour}",
	})
	testkit.Check(t, err)
	answers, reasons := nodetest.Answers(t, writer,
		`{"pump":"pump 2","kw":1.5}`, `{"pump":"other","kw":2}`, `{"pump":"../pump","kw":3}`, `{"kw":4}`, `{"pump":"pump","colour":"red"}`, `{"pump":"pump 2","kw":6}`)
	testkit.Equal(t, reasons, answers, "stored rejected rejected rejected rejected stored")
	testkit.Equal(t, "values", server.Values("plant.pumps.pump 2.power"), []any{1.5, 6.0})
}
