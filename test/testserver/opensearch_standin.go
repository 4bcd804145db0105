package testserver

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"sync"
)

// openSearchStandIn knows the actions index, create and delete, and scrolls all its documents in the order of _seq_no or of the field n.
type openSearchStandIn struct {
	mu        sync.Mutex
	documents map[[2]string]standInDocument
	writes    int64
	scrolls   []*standInScroll
}

type standInDocument struct {
	Document
	fields map[string]int64
}

type standInScroll struct {
	rest        []Document
	size, total int
}

type jsonObject = map[string]any

func (s *openSearchStandIn) handler() http.Handler {
	s.documents = map[[2]string]standInDocument{}
	mux := http.NewServeMux()
	for pattern, answer := range map[string]func(*json.Decoder) (int, any){
		"/":                    func(*json.Decoder) (int, any) { return http.StatusOK, jsonObject{} },
		"POST /_bulk":          s.bulk,
		"POST /{any}/_search":  s.search,
		"POST /_search/scroll": s.nextPage,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			var body io.Reader = r.Body
			if r.Header.Get("Content-Encoding") == "gzip" {
				unpacked, err := gzip.NewReader(body)
				if err != nil {
					panic(http.ErrAbortHandler)
				}
				body = unpacked
			}
			status, reply := answer(json.NewDecoder(body))
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(reply)
		})
	}
	return mux
}

func standInError(status int, name string) jsonObject {
	return jsonObject{"status": status, "error": jsonObject{"type": name, "reason": "the stand-in says so"}}
}

func (s *openSearchStandIn) bulk(lines *json.Decoder) (int, any) {
	var items []jsonObject
	failed := false
	for header := (map[string]Document{}); lines.Decode(&header) == nil; clear(header) {
		for action, document := range header {
			if action != "delete" && lines.Decode(&document.Source) != nil {
				panic(http.ErrAbortHandler)
			}
			result := s.apply(action, document)
			items, failed = append(items, jsonObject{action: result}), failed || result["error"] != nil
		}
	}
	if items == nil {
		return http.StatusBadRequest, standInError(http.StatusBadRequest, "action_request_validation_exception")
	}
	return http.StatusOK, jsonObject{"errors": failed, "items": items}
}

func (s *openSearchStandIn) apply(action string, document Document) jsonObject {
	s.writes++
	document.ID = cmp.Or(document.ID, fmt.Sprint("auto", s.writes))
	key := [2]string{document.Index, document.ID}
	var fields struct{ N int64 }
	switch _, exists := s.documents[key]; {
	case action == "delete":
		delete(s.documents, key)
	case json.Unmarshal(document.Source, &fields) != nil:
		return standInError(http.StatusBadRequest, "mapper_parsing_exception")
	case action == "create" && exists:
		return standInError(http.StatusConflict, "version_conflict_engine_exception")
	default:
		s.documents[key] = standInDocument{document, map[string]int64{"_seq_no": s.writes, "n": fields.N}}
	}
	return jsonObject{"status": http.StatusOK}
}

func (s *openSearchStandIn) search(body *json.Decoder) (int, any) {
	var request struct {
		Size  int
		Sort  [1]map[string]json.RawMessage
		Query struct {
			Bool struct {
				Filter []struct {
					Range map[string]struct{ Gte, Lt *int64 }
				}
			}
		}
	}
	if body.Decode(&request) != nil || len(request.Sort[0]) != 1 {
		return http.StatusBadRequest, standInError(http.StatusBadRequest, "parsing_exception")
	}
	field := slices.Collect(maps.Keys(request.Sort[0]))[0]
	from, until := new(int64(math.MinInt64)), new(int64(math.MaxInt64))
	for _, filter := range request.Query.Bool.Filter {
		from, until = cmp.Or(filter.Range[field].Gte, from), cmp.Or(filter.Range[field].Lt, until)
	}
	var hits []Document
	for _, document := range s.documents {
		if value := document.fields[field]; *from <= value && value < *until {
			document.Sort = []int64{value}
			hits = append(hits, document.Document)
		}
	}
	slices.SortFunc(hits, func(a, b Document) int { return slices.Compare(a.Sort, b.Sort) })
	var direction struct{ Order string }
	if json.Unmarshal(request.Sort[0][field], &direction) == nil && direction.Order == "desc" {
		slices.Reverse(hits)
	}
	s.scrolls = append(s.scrolls, &standInScroll{hits, request.Size, len(hits)})
	return s.page(len(s.scrolls) - 1)
}

func (s *openSearchStandIn) nextPage(body *json.Decoder) (int, any) {
	var request struct {
		ID int `json:"scroll_id,string"`
	}
	if body.Decode(&request) != nil {
		panic(http.ErrAbortHandler)
	}
	return s.page(request.ID)
}

func (s *openSearchStandIn) page(id int) (int, any) {
	scroll := s.scrolls[id]
	hits := append([]Document{}, scroll.rest[:min(scroll.size, len(scroll.rest))]...)
	scroll.rest = scroll.rest[len(hits):]
	return http.StatusOK, jsonObject{"_scroll_id": strconv.Itoa(id), "hits": jsonObject{"total": jsonObject{"value": scroll.total}, "hits": hits}}
}
