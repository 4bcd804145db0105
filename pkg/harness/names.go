package harness

import (
	"time"

	"github.com/numastash/numastash/pkg/node"
)

type windowID struct {
	start, end int64
	keys       string
}

func idOf(w node.Window) windowID {
	return windowID{w.Start.UnixMilli(), w.End.UnixMilli(), node.JoinKeys(w.Keys)}
}

// outputName is how Numaflow tells a reducer's outputs apart: by the window of the reply, and a count.
type outputName struct {
	window   windowID
	position int
}

const duplicateWindow = time.Minute

// recentNames holds each name for one to two times the duplicateWindow.
type recentNames struct {
	current, previous map[outputName]bool
	since             time.Time
}

func (r *recentNames) isNew(name outputName, now time.Time) bool {
	if now.Sub(r.since) >= duplicateWindow {
		r.current, r.previous, r.since = map[outputName]bool{}, r.current, now
	}
	isNew := !r.current[name] && !r.previous[name]
	r.current[name] = true
	return isNew
}
