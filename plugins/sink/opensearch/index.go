package opensearch

import (
	"fmt"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

func (s *sink) indexOf(e *event.Event) (name string, err error) {
	switch {
	case s.usesDataStream():
		name = s.dataStreamOf(e)
	case s.Index.IsConstant():
		return s.Index.String(), nil
	default:
		name, err = s.Index.Resolve(e, asItIs)
	}
	if err != nil {
		if _, timeErr := e.Timestamp(); timeErr != nil && s.Index.HasTime() {
			err = timeErr
		}
		return "", err
	}
	if name != s.lastOpening.index { // which has passed this check
		if err := checkName(name, strings.HasPrefix(s.Index.Start(), ".")); err != nil {
			return "", err
		}
	}
	return name, nil
}

// checkName refuses what the server would read as date math, as several indices, as another cluster's or as one of its own.
func checkName(name string, mayBeHidden bool) error {
	const forbidden = `\/*?"<>|,#: `
	switch {
	case strings.Contains(name, "%{"):
		return fmt.Errorf("%.300q holds a placeholder that was not filled", name)
	case strings.ContainsAny(name, forbidden):
		return fmt.Errorf("%.300q is no index's name, which holds no space and none of %s", name, strings.TrimSpace(forbidden))
	case strings.IndexAny(name, "_-+") == 0, strings.HasPrefix(name, ".") && !mayBeHidden:
		return fmt.Errorf("%.300q starts with a character that the server keeps for itself", name)
	default:
		return nil
	}
}

// dataStreamOf returns the name, and writes its parts into the event.
func (s *sink) dataStreamOf(e *event.Event) string {
	own := e.Root().Field("data_stream")
	if own == nil && s.DataStreamSyncFields {
		own = e.NewObject()
		e.Root().Put("data_stream", own)
	}
	if own.Kind() != event.Object { // what it holds is not ours to replace, and the server says whether it fits
		return s.Index.String()
	}
	configured := [...]string{s.DataStreamType, s.DataStreamDataset, s.DataStreamNamespace}
	parts := configured
	for i, key := range [...]string{"type", "dataset", "namespace"} {
		if part := own.Field(key); s.DataStreamAutoRouting && part.Kind() > event.Null {
			parts[i] = part.Text()
		} else if s.DataStreamSyncFields {
			own.Put(key, e.NewString(parts[i]))
		}
	}
	if parts == configured {
		return s.Index.String()
	}
	return strings.Join(parts[:], "-")
}
