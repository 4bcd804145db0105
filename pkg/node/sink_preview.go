package node

import (
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// Previewer is a sink that can tell test and trace what it would write.
type Previewer interface {
	// Preview fills the sink's templates and encodes an event as Write does, but contacts nothing and comes without Start.
	// An error is the reason for which Write would reject the event.
	Preview(e *event.Event) (Preview, error)
}

// Preview has the encoded event under [Text], and what the templates come to under their options' names in lower case.
type Preview map[string]string

// Text is the key of the encoded event in a [Preview].
const Text = "text"

// Preview returns what the sink would write, without empty values and secrets, and its answer. A sink that is no [Previewer] takes all.
func (w *Writer) Preview(m *event.Message) (Preview, Result) {
	previewer, ok := w.sink.(Previewer)
	if !ok {
		return nil, Result{Status: Stored}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	var whole Preview
	err := guard(func() (err error) {
		_ = w.event.Reset(m) // the event keeps the error
		whole, err = previewer.Preview(w.event)
		return err
	})
	if err != nil {
		return nil, w.answer(m, err, true)
	}
	shown := Preview{}
	for name, value := range whole {
		if name == Text {
			value = strings.TrimSuffix(value, "\n")
		}
		if value != "" {
			shown[name] = w.variables.Redact(event.ValidText(value))
		}
	}
	return shown, Result{Status: Stored}
}
