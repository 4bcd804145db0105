package api

import (
	"fmt"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/jsonselect"
)

func (s *service) readJSON(text []byte) (found content, err error) {
	arena := event.NewArena(s.setup.Limits)
	root, err := arena.ParseBytes(text)
	if err != nil {
		return found, malformed{fmt.Errorf("the reply is not JSON: %w", err)}
	}
	document := &jsonselect.Document{Root: root}
	for _, selected := range document.Select(s.Records.JSON) {
		if selected.Kind() == event.Array && s.Records.JSON.Query().Singular() != nil {
			for _, element := range selected.Elements() {
				found.add(arena, element)
			}
		} else if selected.Kind() != event.Null {
			found.add(arena, selected)
		}
	}
	if err := s.checkJSON(document, len(found.records) > 0); err != nil {
		return found, err
	}
	if s.Next.JSON != nil {
		if next := document.Select(s.Next.JSON); len(next) > 0 && next[0].Kind() != event.Null && next[0].Kind() != event.Bool {
			found.next = next[0].Text()
		}
	}
	return found, nil
}
