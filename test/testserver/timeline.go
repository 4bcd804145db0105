package testserver

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"sort"
	"sync"
	"testing"
	"time"
)

// Timeline is a service that is asked for records by their time.
type Timeline struct {
	Gate
	Endpoint string

	mu        sync.Mutex
	entries   []entry // by time, and then in the order of adding
	intercept func(http.ResponseWriter, *http.Request) bool
	format    func(e entry) map[string]any
}

type entry struct {
	at     time.Time
	serial int
	json   json.RawMessage
}

func (l *Timeline) serve(tb testing.TB, handler http.Handler) {
	l.Endpoint = l.Serve(tb, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		intercept := l.intercept
		if l.mu.Unlock(); intercept == nil || !intercept(w, r) {
			handler.ServeHTTP(w, r)
		}
	}))
}

// Intercept shows each request to a function, which may answer in the server's place.
func (l *Timeline) Intercept(intercept func(http.ResponseWriter, *http.Request) (handled bool)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.intercept = intercept
}

// Add indexes a record for each text, which is its field message. They all have one time.
func (l *Timeline) Add(at time.Time, messages ...string) {
	for _, message := range messages {
		l.AddFields(at, map[string]any{"message": message})
	}
}

// AddFields indexes a record that has these fields beside the service's own.
func (l *Timeline) AddFields(at time.Time, fields map[string]any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := entry{at: at.Truncate(time.Millisecond), serial: len(l.entries)}
	record := l.format(e)
	maps.Copy(record, fields)
	e.json, _ = json.Marshal(record) // a test that gives what is no JSON gets no record
	l.entries = slices.Insert(l.entries, l.firstAfter(e.at), e)
}

func (l *Timeline) firstAfter(t time.Time) int {
	return sort.Search(len(l.entries), func(i int) bool { return l.entries[i].at.After(t) })
}

// page returns some of the records between two times, and how many are left after them. skip says how many to pass over.
func (l *Timeline) page(from, to time.Time, inclusive bool, skip func([]entry) int, limit int) (page []entry, left int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if inclusive {
		from = from.Add(-1)
	} else {
		to = to.Add(-1)
	}
	first := l.firstAfter(from)
	found := l.entries[first:max(first, l.firstAfter(to))]
	found = found[min(skip(found), len(found)):]
	page = slices.Clone(found[:min(limit, len(found))])
	return page, len(found) - len(page)
}

func recordsOf(page []entry) []json.RawMessage {
	records := make([]json.RawMessage, len(page))
	for i, e := range page {
		records[i] = e.json
	}
	return records
}

func answerJSON(w http.ResponseWriter, reply map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // the gate may have shut
}

// RefuseAsNHN answers with a failure in NHN Cloud's envelope, and HTTP 200.
func RefuseAsNHN(w http.ResponseWriter, code int, message string) {
	answerJSON(w, map[string]any{"header": map[string]any{"isSuccessful": false, "resultCode": code, "resultMessage": message}})
}

func answerAsNHN(w http.ResponseWriter, field string, value map[string]any) {
	answerJSON(w, map[string]any{"header": map[string]any{"isSuccessful": true, "resultCode": 0, "resultMessage": "success"}, field: value})
}
