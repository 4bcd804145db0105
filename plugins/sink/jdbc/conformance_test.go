package jdbc_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/plugins/sink/jdbc"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, jdbc.Node) }

func TestJDBCSinkConforms(t *testing.T) {
	t.Parallel()
	for _, product := range testserver.SQLProducts {
		t.Run(product, func(t *testing.T) {
			t.Parallel()
			conformance.Sink(t, func(t *testing.T) conformance.Destination {
				db := testserver.NewSQL(t, product)
				db.Exec("CREATE TABLE records (message TEXT NOT NULL)")
				destination := conformance.Destination{
					Command:      testkit.Command("sink jdbc", map[string]string{"JDBC_CONNECTION_STRING": db.URL, "JDBC_TABLE": "records"}),
					Stored:       func() []string { return db.Texts("SELECT message FROM records") },
					Unacceptable: []byte(`{"message":null}`),
				}
				if product != testserver.SQLite {
					destination.Outage = &db.Gate
				}
				return destination
			})
		})
	}
}
