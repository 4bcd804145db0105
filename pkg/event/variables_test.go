package event_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/event"
)

func TestAVariableResolvesOnlyWithAValue(t *testing.T) {
	parent := event.New(event.DefaultLimits)
	parent.UseVariables(map[string]string{"site": "a/b"})
	_ = parent.Reset(&event.Message{Payload: []byte(`{}`)})
	e, _ := parent.Derive(nil)
	for text, want := range map[string]string{"out/#{site}.log": "out/a%2Fb.log", "out/#{sight}.log": ""} {
		template, _ := event.ParseTemplate(text)
		if got, err := template.Resolve(e, event.EscapeName); got != want || (err != nil) != (want == "") || template.HasTime() || template.IsConstant() {
			t.Errorf("%s gives %q, %v", text, got, err)
		}
	}
}
