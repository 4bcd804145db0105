package edit

import (
	"strconv"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
)

var field = event.Path("message")

func textEvent(text string) *event.Event {
	e := event.New(event.DefaultLimits)
	e.ResetText(&event.Message{Payload: []byte(text)})
	return e
}

func TestEditsKeepBytesThatAreNotUTF8(t *testing.T) {
	for _, c := range []struct {
		edit     func(*event.Event, event.Ref) error
		in, want string
	}{
		{Uppercase, "a\xffé\xe2\x82b\xc3", "A\xffÉ\xe2\x82B\xc3"},
		{Lowercase, "A\xffÉ\xe2\x82B\xc3", "a\xffé\xe2\x82b\xc3"},
		{Capitalize, "\xe9COLE", "\xe9cole"},
		{Strip, " \xa0a\x85\n", "\xa0a\x85"},
	} {
		e := textEvent(c.in)
		if err := c.edit(e, field); err != nil || e.Get(field).Text() != c.want {
			t.Errorf("%q became %q, %v; want %q", c.in, e.Get(field).Text(), err, c.want)
		}
	}
}

func TestFilledPatternsAreBounded(t *testing.T) {
	s, err := NewSubstitution("^%{message}$", "x", true)
	if err != nil {
		t.Fatal(err)
	}
	for i := range 3 * maxFilledPatterns {
		e := textEvent("(" + strconv.Itoa(i))
		if err := Substitute(e, field, s); err != nil || e.Get(field).Text() != "x" || len(s.pattern.filled) > maxFilledPatterns {
			t.Fatalf("got %q, %v, with %d patterns kept", e.Get(field).Text(), err, len(s.pattern.filled))
		}
	}
	if err := Substitute(textEvent(strings.Repeat("a", maxFilledBytes)), field, s); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("a huge pattern gave %v", err)
	}
}
