package testserver

import (
	"net/http"
	"strconv"
	"testing"
	"time"
)

// NewREST starts a service that answers GET /?from=…&to=…&offset=… with {"items": […]}, 500 at a time.
// The bounds are Unix seconds and count in; without them it gives all. An item has an id, and its time as at.
func NewREST(tb testing.TB) *Timeline {
	s := &Timeline{format: func(e entry) map[string]any { return map[string]any{"id": e.serial, "at": e.at.UTC()} }}
	s.serve(tb, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		number := func(name string, otherwise int64) int64 {
			if n, err := strconv.ParseInt(r.FormValue(name), 10, 64); err == nil {
				return n
			}
			return otherwise
		}
		from, to := time.Unix(number("from", 0), 0), time.Unix(number("to", 1<<40), 0)
		page, _ := s.page(from, to, true, func([]entry) int { return int(number("offset", 0)) }, 500)
		answerJSON(w, map[string]any{"items": recordsOf(page)})
	}))
	return s
}
