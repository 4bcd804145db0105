package testserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"
)

// CloudTrail stands in for NHN Cloud's, v2.0 and v1.0. It counts both bounds in, and does not select by eventId.
type CloudTrail struct {
	Timeline
}

// NewCloudTrail starts one.
func NewCloudTrail(tb testing.TB) *CloudTrail {
	s, mux := &CloudTrail{}, http.NewServeMux()
	s.format = func(e entry) map[string]any {
		return map[string]any{"eventTime": e.at.UTC().Format("2006-01-02T15:04:05.000-0700"), "eventLogUuid": fmt.Sprintf("uuid-%d", e.serial)}
	}
	mux.HandleFunc("POST /cloud-trail/{version}/appkeys/{appkey}/events/search", s.search)
	s.serve(tb, mux)
	return s
}

// Variables returns the settings for API v2.0.
func (s *CloudTrail) Variables() map[string]string {
	return map[string]string{
		"CLOUDTRAIL_ENDPOINT": s.Endpoint, "CLOUDTRAIL_APPKEY": searchAppkey,
		"CLOUDTRAIL_ACCESS_KEY_ID": searchKeyID, "CLOUDTRAIL_SECRET_ACCESS_KEY": searchKeySecret,
	}
}

func (s *CloudTrail) search(w http.ResponseWriter, r *http.Request) {
	var q struct {
		StartDate, EndDate time.Time
		Page               struct {
			SortBy      string
			Limit, Page int
		}
	}
	err, version := json.NewDecoder(r.Body).Decode(&q), r.PathValue("version")
	hasKey := r.Header.Get("X-TC-AUTHENTICATION-ID") == searchKeyID && r.Header.Get("X-TC-AUTHENTICATION-SECRET") == searchKeySecret
	switch {
	case r.PathValue("appkey") != searchAppkey || version != "v1.0" && (version != "v2.0" || !hasKey):
		RefuseAsNHN(w, 403, "no access to "+r.PathValue("appkey"))
		return
	case err != nil || q.Page.Limit > 1000 || q.Page.SortBy != "eventTime:asc" || q.StartDate.IsZero() || q.EndDate.Before(q.StartDate):
		RefuseAsNHN(w, 400, "bad request")
		return
	}
	limit := cmp.Or(q.Page.Limit, 20)
	page, left := s.page(q.StartDate, q.EndDate, true, func([]entry) int { return q.Page.Page * limit }, limit)
	reply := map[string]any{"content": recordsOf(page)}
	if version == "v2.0" {
		reply["last"], reply["number"], reply["size"] = left == 0, q.Page.Page, limit
	}
	answerAsNHN(w, "page", reply)
}
