package opensearch

import (
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
)

func TestQueryTermsAreQuoted(t *testing.T) {
	for query, want := range map[string]string{
		`a:%{[x][y]} AND -b:log-%{x}^2`:  `a:"%{[x][y]}" AND -b:"log-%{x}"^2`,
		`(%{x} OR "a %{x}") !%{x}%{y}`:   `("%{x}" OR "a %{x}") !"%{x}%{y}"`,
		`n:[%{x} TO %{y}} path:/a/%{x}`:  `n:["%{x}" TO "%{y}"} path:/a/"%{x}"`,
		`%{x}:a n:>=%{x} a:%{x}* /%{x}/`: `%{x}:a n:>=%{x} a:%{x}* /%{x}/`,
	} {
		if got := quoteTerms(query); got != want {
			t.Errorf("%s gives %s", query, got)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	e := event.New(event.DefaultLimits)
	_ = e.Reset(&event.Message{Payload: []byte(`{"t":"a\" *","n":5,"list":[1,"b"],"object":[{"match_all":{}}],"hidden":".security","all":"*"}`)})
	for template, want := range map[string]string{
		`{"term": {"k": "%{t}"}, "size": %{n}}`:    `{"term": {"k": "a\" *"}, "size": 5}`,
		`{"a": [0, %{list}], "b": %{list}}`:        `{"a": [0, 1,"b"], "b": [1,"b"]}`,
		`{"query_string": {"query": "k:%{t}"}}`:    `{"query_string": {"query": "k:\"a\\\"\\ \\*\""}}`,
		`{"wildcard": {"k": {"value": "%{t}*"}}}`:  `{"wildcard": {"k": {"value": "a\\\"\\ \\**"}}}`,
		`{"script": {"params": {"source": %{n}}}}`: `{"script": {"params": {"source": 5}}}`,
		`{"script": {"source": "doc.n > %{n}"}}`:   "would let an event write code",
		`{"must": %{object}}`:                      "holds an object",
		`{"term": {"k": "%{absent}"}}`:             "no value for %{absent}",
		`[]`:                                       "must be a JSON object",
		`{"a": }}`:                                 "JSON",
	} {
		var got []byte
		b, err := parseBody(template)
		if err == nil {
			got, err = b.render(e)
		}
		if string(got) != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gives %s (%v)", template, got, err)
		}
	}
	for index, isAllowed := range map[string]bool{"logs-%{n},old-*": true, "logs%{hidden}": true, "%{hidden}": false, "a,%{hidden}": false, "logs-%{all}": false, "%{list}": false} {
		template, _ := event.ParseTemplate(index)
		if name, err := indexFor(template, e); (err == nil) != isAllowed {
			t.Errorf("%s gives %s (%v)", index, name, err)
		}
	}
}
