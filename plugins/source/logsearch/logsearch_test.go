package logsearch

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/test/testserver"
)

type variables = map[string]string

var (
	noon = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)
	// morning is a batch of the six hours before noon.
	morning = variables{"NUMASTASH_NOW": "2026-05-01T12:00:00Z", "LOGSEARCH_START": "{{ executionTime | subTime: 6, HOUR }}", "LOGSEARCH_MODE": "batch"}
)

func read(t *testing.T, server *testserver.LogSearch, more ...variables) (string, error) {
	t.Helper()
	messages, err := nodetest.StartSource(t, Node, append([]variables{server.Variables(), morning}, more...)...).All()
	return strings.Join(nodetest.Texts(messages), " "), err
}

func expect(t *testing.T, want string, server *testserver.LogSearch, more ...variables) {
	t.Helper()
	if got, err := read(t, server, more...); got != want || err != nil {
		t.Fatalf("got %.300q and %v, want %.300q", got, err, want)
	}
}

// fill adds a log for each minute of the morning.
func fill(server *testserver.LogSearch) string {
	var texts []string
	for n := range 360 {
		texts = append(texts, strconv.Itoa(n))
		server.Add(noon.Add(time.Duration(n-360)*time.Minute), texts[n])
	}
	return strings.Join(texts, " ")
}

func TestVersionsAndWindows(t *testing.T) {
	server := testserver.NewLogSearch(t)
	all := fill(server)
	server.Add(noon.Add(-6*time.Hour-time.Millisecond), "early")
	expect(t, all, server)
	expect(t, all, server, variables{"LOGSEARCH_WINDOW": "7m", "LOGSEARCH_OVERLAP": "0"})
	expect(t, all, server, variables{
		"LOGSEARCH_SECRET_KEY": testserver.LogSearchSecretKey, "LOGSEARCH_ACCESS_KEY_ID": "", "LOGSEARCH_SECRET_ACCESS_KEY": "", "LOGSEARCH_TOKEN_ENDPOINT": "",
	})
	expect(t, "0 1", server, variables{"LOGSEARCH_MODE": "", "LOGSEARCH_END": "2026-05-01T15:02:00+09:00"})
	expect(t, "early "+all, server, variables{"LOGSEARCH_START": "2026-02-15", "LOGSEARCH_WINDOW": "744h"})
	server.Widest.Store(int64(50 * time.Minute))
	expect(t, all, server, variables{"LOGSEARCH_RETRIES": "0"})
}

func TestLateAndEqualLogsArriveOnce(t *testing.T) {
	server, state := testserver.NewLogSearch(t), variables{"STATE_URL": "file://" + t.TempDir()}
	last := noon.Add(-time.Minute)
	server.Add(last, "a", "twin", "twin")
	expect(t, "a twin twin", server, state)
	server.Add(last, "twin", "tie")
	server.Add(last.Add(-3*time.Minute), "late")
	expect(t, "late twin tie", server, state, variables{"NUMASTASH_NOW": "2026-05-01T13:00:00Z"})
	expect(t, "", server, state, variables{"NUMASTASH_NOW": "2026-05-01T13:01:00Z", "LOGSEARCH_OVERLAP": "3h"})
	for name, value := range (variables{"LOGSEARCH_START": "2026-04-01", "LOGSEARCH_QUERY": "a", "LOGSEARCH_APPKEY": "another"}) {
		if _, err := read(t, server, state, variables{name: value}); err == nil || !strings.Contains(err.Error(), "STATE_RESET") {
			t.Errorf("another %s gives %v", name, err)
		}
	}
}

func TestABatchWaitsForItsEnd(t *testing.T) {
	server, end := testserver.NewLogSearch(t), time.Now().Add(200*time.Millisecond)
	source := nodetest.StartSource(t, Node, server.Variables(), variables{"LOGSEARCH_END": end.Format(time.RFC3339Nano), "LOGSEARCH_OVERLAP": "600ms"})
	time.Sleep(time.Until(end))
	server.Add(end.Add(-time.Millisecond), "last")
	server.Add(end.Add(time.Millisecond), "beyond")
	messages, err := source.All()
	if err != nil || len(messages) != 1 || messages[0].EventTime.UnixMilli() != end.UnixMilli()-1 {
		t.Errorf("got %v and %v", messages, err)
	}
}

// failing answers the searches with these numbers, which count from 1.
func failing(server *testserver.LogSearch, answer func(http.ResponseWriter), from, to int64) *atomic.Int64 {
	var searches atomic.Int64
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/cursor") {
			return false
		}
		n := searches.Add(1)
		if n >= from && n <= to {
			answer(w)
		}
		return n >= from && n <= to
	})
	return &searches
}

func TestFailedPagesLoseNothing(t *testing.T) {
	for name, answer := range map[string]func(http.ResponseWriter){
		"HTTP 200":          func(w http.ResponseWriter) { testserver.RefuseAsNHN(w, 500, "oops") },
		"an expired cursor": func(w http.ResponseWriter) { testserver.RefuseAsNHN(w, 400, "expired") },
		"HTTP 500":          func(w http.ResponseWriter) { w.WriteHeader(http.StatusInternalServerError) },
		"half a reply":      func(w http.ResponseWriter) { _, _ = io.WriteString(w, `{"header":{"isSuccessful":true},"body":{"da`) },
		"no body":           func(w http.ResponseWriter) { _, _ = io.WriteString(w, `{"header":{"isSuccessful":true}}`) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := testserver.NewLogSearch(t)
			all := fill(server)
			failing(server, answer, 3, 4)
			expect(t, all, server)
		})
	}
}

func TestRetriesEndTheSourceAndKeepItsPlace(t *testing.T) {
	server, state := testserver.NewLogSearch(t), variables{"STATE_URL": "file://" + t.TempDir(), "LOGSEARCH_RETRIES": "2"}
	all := fill(server)
	searches := failing(server, func(w http.ResponseWriter) { testserver.RefuseAsNHN(w, 503, "busy") }, 2, 4)
	first, err := read(t, server, state, variables{"LOGSEARCH_MODE": "streaming"})
	if err == nil || !strings.Contains(err.Error(), "after 2 retries") || searches.Load() != 4 || first == "" {
		t.Fatalf("%d searches give %q and %v", searches.Load(), first, err)
	}
	if stored := checkpoint(t, state); len(stored) > 500 {
		t.Errorf("the checkpoint holds more than the overlap: %s", stored)
	}
	expect(t, strings.TrimPrefix(all, first+" "), server, state)
}

func TestRateLimitsAreWaitedFor(t *testing.T) {
	for name, limit := range map[string]func(*testserver.LogSearch){
		"the budget": func(server *testserver.LogSearch) { server.Debt.Store(2) },
		"Retry-After": func(server *testserver.LogSearch) {
			failing(server, func(w http.ResponseWriter) {
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusTooManyRequests)
			}, 2, 2)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, began := testserver.NewLogSearch(t), time.Now()
			limit(server)
			if expect(t, fill(server), server, variables{"LOGSEARCH_RETRIES": "0", "LOGSEARCH_GIVE_UP_AFTER": "1ms"}); time.Since(began) < time.Second {
				t.Error("it did not wait")
			}
		})
	}
}

func TestAServiceThatDoesNotSortLosesNothing(t *testing.T) {
	server := testserver.NewLogSearch(t)
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		var request struct{ Cursor string }
		if json.NewDecoder(r.Body).Decode(&request) != nil {
			_, _ = io.WriteString(w, `{"access_token":"token","expires_in":60}`)
			return true
		}
		log := func(hoursAgo int64) string {
			return `{"message":` + strconv.FormatInt(hoursAgo, 10) + `,"logTime":` + strconv.FormatInt(noon.UnixMilli()-hoursAgo*3_600_000, 10) + `}`
		}
		body := variables{"": log(2) + "," + log(1) + `],"nextCursor":"next"`, "next": log(5) + `,{"message":"timeless"}]`}[request.Cursor]
		_, _ = io.WriteString(w, `{"header":{"isSuccessful":true},"body":{"data":[`+body+`}}`)
		return true
	})
	expect(t, "2 1 5 timeless", server)
}

func TestRefusalsHideTheAppkey(t *testing.T) {
	server, wrong := testserver.NewLogSearch(t), variables{"LOGSEARCH_APPKEY": "hunter2"}
	_, err := read(t, server, wrong)
	for _, err := range []error{err, nodetest.StartSource(t, Node, server.Variables(), wrong).Connect(t.Context())} {
		if err == nil || !strings.Contains(err.Error(), "no access to ${LOGSEARCH_APPKEY}") {
			t.Errorf("got %v", err)
		}
	}
	if err := nodetest.StartSource(t, Node, server.Variables()).Connect(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestWrongSettings(t *testing.T) {
	server := testserver.NewLogSearch(t)
	for name, value := range (variables{"SHARDS": "2", "CHARSET": "EUC-KR", "END": "2001-01-01", "WINDOW": "800h", "INTERVAL": "0", "QUERY": " ", "API_VERSION": "v2"}) {
		all := server.Variables()
		all["LOGSEARCH_"+name] = value
		_, err := (&node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(all, nil)}).NewFeed(Node)
		if err == nil || !strings.Contains(err.Error(), "LOGSEARCH_"+strings.Replace(name, "API_VERSION", "SECRET_KEY", 1)+": ") {
			t.Errorf("%s=%s gives %v", name, value, err)
		}
	}
}

func checkpointPath(t *testing.T, state variables) string {
	t.Helper()
	paths, err := filepath.Glob(strings.TrimPrefix(state["STATE_URL"], "file://") + "/*/*/*/checkpoint-0")
	if err != nil || len(paths) != 1 {
		t.Fatal(paths, err)
	}
	return paths[0]
}

func checkpoint(t *testing.T, state variables) []byte {
	t.Helper()
	stored, err := os.ReadFile(checkpointPath(t, state))
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

// The stored checkpoint has delivered "old", "a", and "twin" twice.
func TestVersion1CheckpointOpens(t *testing.T) {
	server, state := testserver.NewLogSearch(t), variables{"STATE_URL": "file://" + t.TempDir()}
	expect(t, "", server, state)
	stored, err := os.ReadFile("testdata/checkpoint-v1")
	if err := errors.Join(err, os.WriteFile(checkpointPath(t, state), stored, 0o600)); err != nil {
		t.Fatal(err)
	}
	server.Add(noon.Add(-time.Hour), "old")
	server.Add(noon.Add(-time.Minute), "a", "new", "twin", "twin", "twin")
	expect(t, "new twin", server, state)
}
