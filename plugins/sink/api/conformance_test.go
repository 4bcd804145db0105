package api_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/plugins/sink/api"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, api.Node) }

func TestAPISinkConforms(t *testing.T) {
	t.Parallel()
	conformance.Sink(t, func(t *testing.T) conformance.Destination {
		gate, stored := &testserver.Gate{}, &testkit.SharedText{}
		address := gate.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, err := io.ReadAll(r.Body); string(body) == `{"message":"bad"}` {
				w.WriteHeader(http.StatusUnprocessableEntity)
			} else if err == nil {
				_, _ = stored.Write(append(body, '\n'))
			}
		}))
		return conformance.Destination{
			Command: testkit.Command("sink api", map[string]string{"API_URL": address + "/%{message}"}),
			Stored:  func() []string { return strings.Fields(stored.String()) }, Outage: gate, Unacceptable: []byte("bad"),
		}
	})
}
