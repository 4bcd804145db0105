package testserver

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"
)

// SupOS stands in for supOS's object model, with the keys "ak" and "the-secret". It gives at most 300 values for a request.
type SupOS struct {
	Gate
	URL string

	mu     sync.Mutex
	series map[string][][2]any // by an attribute's full name: each value after its time
}

// NewSupOS starts one on loopback.
func NewSupOS(tb testing.TB) *SupOS {
	s, routes := &SupOS{series: map[string][][2]any{}}, http.NewServeMux()
	for path, answer := range map[string]func(*http.Request, supOSRequest) (int, any){
		"attribute/current": s.current, "attribute/histories": s.history,
		"template/{namespace}/{template}/instance/{instance}/service/system/setPropertyValues": s.set,
	} {
		routes.HandleFunc("POST /open-api/supos/oodm/v2/"+path, func(w http.ResponseWriter, r *http.Request) {
			signature := hmac.New(sha256.New, []byte("the-secret"))
			signature.Write([]byte(strings.Join([]string{r.Method, r.URL.Path, r.Header.Get("Content-Type"), "", "", ""}, "\n")))
			var body supOSRequest
			if r.Header.Get("Authorization") != "Sign ak-"+hex.EncodeToString(signature.Sum(nil)) || json.NewDecoder(r.Body).Decode(&body) != nil {
				http.Error(w, "the signature is wrong", http.StatusUnauthorized)
				return
			}
			code, data := answer(r, body)
			_ = json.NewEncoder(w).Encode(map[string]any{"code": code, "data": data})
		})
	}
	s.URL = s.Serve(tb, routes)
	return s
}

type supOSRequest map[string]json.RawMessage

func supOSField[T any](body supOSRequest, name string) (value T) {
	_ = json.Unmarshal(body[name], &value)
	return value
}

// Add stores a value.
func (s *SupOS) Add(attribute string, at time.Time, value any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.series[attribute] = append(s.series[attribute], [2]any{at.UTC(), value})
}

// Values returns those of an attribute, in order.
func (s *SupOS) Values(attribute string) (values []any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, row := range s.series[attribute] {
		values = append(values, row[1])
	}
	return values
}

func (s *SupOS) current(_ *http.Request, body supOSRequest) (int, any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	values := map[string]any{}
	for _, name := range supOSField[[]string](body, "inputs") {
		for _, row := range s.series[name] {
			values[name] = map[string]any{"name": name, "value": row[1], "status": "0", "timeStamp": row[0].(time.Time).UnixMilli()}
		}
	}
	return http.StatusOK, values
}

func (s *SupOS) history(_ *http.Request, body supOSRequest) (int, any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := strings.Trim(supOSField[[]string](body, "select")[0], `"`)
	span := supOSField[map[string]map[string]map[string]time.Time](body, "where")["and"]["timestamp"]
	var rows [][2]any
	for _, row := range s.series[name] {
		if at := row[0].(time.Time); !at.Before(span["ge"]) && at.Before(span["lt"]) {
			rows = append(rows, row)
		}
	}
	rows = rows[min(supOSField[int](body, "offset"), len(rows)):]
	return http.StatusOK, map[string]any{"results": []any{map[string]any{"name": name, "fields": []string{"time", "value"}, "datas": rows[:min(300, len(rows))]}}}
}

// set knows the attributes "message" and "power", in the instances "pump" and "pump 2".
func (s *SupOS) set(r *http.Request, body supOSRequest) (int, any) {
	if instance := r.PathValue("instance"); instance != "pump" && instance != "pump 2" {
		return http.StatusNotFound, nil
	}
	success := body["message"] != nil || body["power"] != nil
	for name := range body {
		s.Add(strings.Join([]string{r.PathValue("namespace"), r.PathValue("template"), r.PathValue("instance"), name}, "."), time.Now(), supOSField[any](body, name))
	}
	return http.StatusOK, map[string]any{"result": map[string]bool{"success": success}}
}
