package testserver

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sort"
	"sync/atomic"
	"testing"
	"time"
)

// What the stand-ins for NHN Cloud's searches accept.
const (
	searchAppkey    = "the-appkey"
	searchKeyID     = "the-key-id"
	searchKeySecret = "the-key-secret"
	searchToken     = "the-token"
	// LogSearchSecretKey is the SECRET_KEY of API v2.
	LogSearchSecretKey = "the-secret-key"
)

// LogSearch stands in for Log & Crash Search, v3 and v2. It takes the query * only, and counts neither bound in.
type LogSearch struct {
	Timeline
	// Widest, if set, is the longest window that gets no HTTP 500, as a time.Duration.
	Widest atomic.Int64
	// Debt is how far the budget is below zero. Asking for the budget refills it.
	Debt atomic.Int64
}

// NewLogSearch starts one.
func NewLogSearch(tb testing.TB) *LogSearch {
	s, mux := &LogSearch{}, http.NewServeMux()
	s.format = func(e entry) map[string]any { return map[string]any{"logTime": e.at.UnixMilli(), "logType": "NORMAL"} }
	mux.HandleFunc("POST /oauth2/token/create", func(w http.ResponseWriter, r *http.Request) {
		if id, secret, _ := r.BasicAuth(); id != searchKeyID || secret != searchKeySecret || r.FormValue("grant_type") != "client_credentials" {
			http.Error(w, `{"error":"invalid_client"}`, http.StatusUnauthorized)
			return
		}
		answerJSON(w, map[string]any{"access_token": searchToken, "token_type": "Bearer", "expires_in": 86400})
	})
	route := func(pattern, header, value string, handle http.HandlerFunc) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if r.PathValue("appkey") != searchAppkey || r.Header.Get(header) != value {
				RefuseAsNHN(w, 403, "no access to "+r.PathValue("appkey"))
				return
			}
			handle(w, r)
		})
	}
	route("POST /v3/{appkey}/logs/cursor", "X-NHN-Authorization", "Bearer "+searchToken, s.search)
	route("GET /v3/{appkey}/logs/available-token", "X-NHN-Authorization", "Bearer "+searchToken, s.budget)
	route("GET /api/v2/search/available-tokens/{appkey}", "X-LNCS-SECRET", LogSearchSecretKey, s.budget)
	route("POST /api/v2/search/{appkey}", "X-LNCS-SECRET", LogSearchSecretKey, func(w http.ResponseWriter, r *http.Request) {
		if !r.URL.Query().Has("cursor") {
			RefuseAsNHN(w, 400, "this stand-in has only the cursor")
			return
		}
		s.search(w, r)
	})
	s.serve(tb, mux)
	return s
}

// Variables returns the settings for API v3.
func (s *LogSearch) Variables() map[string]string {
	return map[string]string{
		"LOGSEARCH_ENDPOINT": s.Endpoint, "LOGSEARCH_TOKEN_ENDPOINT": s.Endpoint, "LOGSEARCH_APPKEY": searchAppkey,
		"LOGSEARCH_ACCESS_KEY_ID": searchKeyID, "LOGSEARCH_SECRET_ACCESS_KEY": searchKeySecret,
	}
}

func (s *LogSearch) budget(w http.ResponseWriter, _ *http.Request) {
	answerAsNHN(w, "body", map[string]any{"availableToken": -s.Debt.Swap(0)})
}

func (s *LogSearch) search(w http.ResponseWriter, r *http.Request) {
	var q struct {
		Query, Cursor string
		From, To      time.Time
		PageSize      int
		PageNumber    *int
		Sort          struct{ LogTime string }
	}
	err := json.NewDecoder(r.Body).Decode(&q)
	length := q.To.Sub(q.From)
	switch widest := time.Duration(s.Widest.Load()); {
	case err != nil || q.Query != "*" || q.PageNumber != nil || q.PageSize > 100 || q.Sort.LogTime != "ASC" || length <= 0 || length > 31*24*time.Hour:
		RefuseAsNHN(w, 400, "bad request")
		return
	case s.Debt.Load() > 0:
		RefuseAsNHN(w, 429, "too many requests")
		return
	case widest > 0 && length > widest:
		http.Error(w, `{"status":500,"error":"Internal Server Error","requestId":"r1"}`, http.StatusInternalServerError)
		return
	}
	var afterTime, afterSerial int64
	_, _ = fmt.Sscanf(q.Cursor, "%d/%d", &afterTime, &afterSerial) // none is the start
	page, left := s.page(q.From, q.To, false, func(found []entry) int {
		return sort.Search(len(found), func(i int) bool {
			at := found[i].at.UnixMilli()
			return at > afterTime || at == afterTime && int64(found[i].serial) > afterSerial
		})
	}, max(q.PageSize, 10))
	body := map[string]any{"pageSize": q.PageSize, "data": recordsOf(page)}
	if left > 0 {
		last := page[len(page)-1]
		body["nextCursor"] = fmt.Sprintf("%d/%d", last.at.UnixMilli(), last.serial)
	}
	answerAsNHN(w, "body", body)
}
