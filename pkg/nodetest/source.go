package nodetest

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Source is a source in this process. All that is read through it is acknowledged.
type Source struct {
	*node.Feed
	tb testing.TB
}

// StartSource makes a source from variables, of which later ones win.
func StartSource(tb testing.TB, d *node.Definition, variables ...map[string]string) *Source {
	tb.Helper()
	all := map[string]string{}
	for _, some := range variables {
		maps.Copy(all, some)
	}
	host := node.Host{Catalog: Catalog(), Variables: config.NewVariables(all, nil), Link: node.Socket}
	feed, err := host.NewFeed(d)
	check(tb, err)
	s := &Source{Feed: feed, tb: tb}
	tb.Cleanup(func() { _ = s.Close() }) // a test that cares calls Close
	return s
}

// Take returns the next messages, or as many as come within the time. It reads at least once, which starts the source.
func (s *Source) Take(count int, within time.Duration) (messages []event.Message, err error) {
	for deadline := time.Now().Add(within); len(messages) < count; {
		batch, err := s.Read(s.tb.Context(), count-len(messages), time.Until(deadline))
		if err != nil {
			return messages, err
		}
		messages = append(messages, batch.Messages...)
		batch.Ack()
		if time.Now().After(deadline) {
			break
		}
	}
	return messages, nil
}

// All reads a batch to its end, and closes it.
func (s *Source) All() ([]event.Message, error) {
	messages, err := s.Take(1<<30, 5*time.Minute)
	if errors.Is(err, io.EOF) {
		return messages, s.Close()
	}
	return messages, errors.Join(cmp.Or(err, errors.New("the source does not end")), s.Close())
}

// Texts returns each message's field message, with the failure tags after it; or its payload, if it has none.
func Texts(messages []event.Message) []string {
	texts, e := make([]string, len(messages)), event.New(event.DefaultLimits)
	for i := range messages {
		_ = e.Reset(&messages[i]) // what is too deep is text
		texts[i] = string(messages[i].Payload)
		if e.Get(event.Path("message")) != nil {
			texts[i] = e.Get(event.Path("message")).Text()
		}
		if messages[i].Failed() {
			texts[i] += messages[i].SourceTags[0]
		}
	}
	return texts
}
