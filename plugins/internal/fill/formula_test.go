package fill

import (
	"testing"

	"github.com/numastash/numastash/pkg/event"
)

func FuzzFormula(f *testing.F) {
	for _, seed := range []string{"a * (2 - -[b][0]) / 3", "#{v} + %{a}", "1e400/7", "((", "1/0", ".5e-3"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		compiled, err := parseFormula(text)
		if err != nil {
			return
		}
		e := event.New(event.DefaultLimits)
		_ = e.Reset(&event.Message{Payload: []byte(`{"a":1.5,"b":["7"]}`)})
		if v, err := compiled.value(e); err == nil && v.Kind() != event.Number {
			t.Errorf("%s gives %s", text, v.Kind())
		}
	})
}
