package webapi

import (
	"encoding/json"
	"encoding/xml"
	"net/url"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
)

func FuzzValuesStayText(f *testing.F) {
	for _, seed := range []string{`a"},{"b\`, "]]></a>&", "..", "a b+c&d=/#", "1e5", "007", "\x01"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if event.ValidText(value) != value {
			return
		}
		fill := func(text string, placeAfter func(string) Place) (string, error) {
			compiled, _ := newTemplate(text, placeAfter, func(string, Place) (Lookup[int], error) { return Constant[int](value), nil }, nil)
			return compiled.fill(new(0))
		}
		var inArray []json.RawMessage
		var inString string
		text, _ := fill(`["\"\\", "%{v}", %{v}]`, placeInJSON)
		if err := json.Unmarshal([]byte(text), &inArray); err != nil || len(inArray) != 3 || json.Unmarshal(inArray[1], &inString) != nil || inString != value {
			t.Errorf("JSON: %s %v", text, err)
		}
		var inElement string
		if text, err := fill(`<a>%{v}<![CDATA[%{v}]]></a>`, placeInXML); err == nil && (xml.Unmarshal([]byte(text), &inElement) != nil || inElement != value+value) {
			t.Errorf("XML: %s", text)
		}
		text, _ = fill("http://h/é p/%{v}?q=%{v}", placeInURL)
		if u, err := url.Parse(EncodeURL(text)); err != nil || u.Path != "/é p/"+value || u.Query().Get("q") != value || strings.Count(u.EscapedPath(), "/") != 2 {
			t.Errorf("URL: %v %v", u, err)
		}
	})
}
