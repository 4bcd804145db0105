package node

import (
	"github.com/numastash/numastash/pkg/event"
)

// Results is where a window's results go. It applies the common options. The first 4 MiB are held
// back until the window has closed, so a reducer that fails early leaves no partial results.
type Results struct {
	Window Window

	from    *openWindow
	emit    Emit
	blank   *event.Event
	waiting []event.Message
	bytes   int
	err     error // emit's
}

const heldBackBytes = 4 << 20

// New returns an event without fields. It lives until the next call of New or [Results.Raw].
func (r *Results) New() *event.Event {
	return r.Raw([]byte("{}"))
}

// Raw is [Results.New] with any payload, which it keeps.
func (r *Results) Raw(payload []byte) *event.Event {
	_ = r.blank.Reset(&event.Message{Payload: payload, EventTime: r.Window.OutputTime()}) // too deep an object still leaves as it is
	return r.blank
}

// Emit sends a result: a new event, or one of a [Table]. After an error the reducer should return it.
func (r *Results) Emit(e *event.Event) error {
	if err := r.from.step.succeed(e); err != nil {
		r.from.step.fail(e, err)
	}
	for out := range e.Outputs {
		r.hold(r.message(out))
	}
	return r.err
}

// message makes a dead letter of a result that has failed, if the vertex does that. It is a report, since a result cannot enter the reducer again.
func (r *Results) message(result *event.Event) event.Message {
	m := result.Message()
	switch {
	case !r.from.step.makesLetters():
	case result.FailedSince(0):
		return r.from.letterOf(&m, result, true)
	default:
		tolerate(&m)
	}
	return m
}

// Within returns a size for results, or less if one of that size would leave as parts.
// It leaves room for the window's keys and for some tags.
func (r *Results) Within(size int) int {
	const forTags = 512
	if r.from.messageLimit == 0 {
		return size
	}
	return max(1, min(size, r.from.messageLimit-(&event.Message{Keys: r.from.keys}).Size()-forTags))
}

func (r *Results) hold(m event.Message) {
	r.waiting = append(r.waiting, m)
	r.bytes += m.Size()
	if r.bytes > heldBackBytes {
		_ = r.flush() // the error stays in r.err
	}
}

func (r *Results) flush() error {
	for i := 0; i < len(r.waiting) && r.err == nil; i++ {
		r.err = r.from.send(r.waiting[i], r.emit)
	}
	r.waiting = r.waiting[:0]
	return r.err
}
