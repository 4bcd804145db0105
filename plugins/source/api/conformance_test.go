package api_test

import (
	"io"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/plugins/source/api"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestMain(m *testing.M) { testkit.Main(m, api.Node) }

func TestAPISourceConforms(t *testing.T) {
	t.Parallel()
	for query, variables := range map[string]map[string]string{
		"":                       {"API_KEY_FIELDS": "id"},
		"&from=%{from}&to=%{to}": {"API_TIME_FIELD": "at", "API_WINDOW_FORMAT": "UNIX", "API_START": testkit.AnHourAgo},
	} {
		t.Run("windows="+strconv.FormatBool(query != ""), func(t *testing.T) {
			t.Parallel()
			conformance.Source(t, func(t *testing.T) conformance.Origin {
				server := testserver.NewREST(t)
				origin := testkit.PolledOrigin("api", server, variables, map[string]string{
					"API_URL": server.Endpoint + "?offset=%{offset}" + query, "API_PAGING": "offset", "API_RECORDS": "$.items", "API_SCHEDULE": "100ms",
				})
				origin.GivesIDs = query != ""
				return origin
			})
		})
	}
}

func TestAPIWarnsOnceOfAnUnreadableTime(t *testing.T) {
	t.Parallel()
	server := testserver.NewREST(t)
	server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		_, _ = io.WriteString(w, `[{"at":"2026-05-01T11:00:00Z","n":"x"},{"at":"2026-05-01T11:00:01Z","n":"y"}]`)
		return true
	})
	for field, want := range map[string]int{"at": 0, "ta": 1, "n": 1} {
		source := exec.Command("numastash", "source", "api", "--local")
		source.Env = []string{"API_URL=" + server.Endpoint, "API_MODE=batch", "API_TIME_FIELD=" + field}
		if got, err := source.CombinedOutput(); err != nil || strings.Count(string(got), "no readable time") != want {
			t.Errorf("%s gives %s, %v", field, got, err)
		}
	}
}
