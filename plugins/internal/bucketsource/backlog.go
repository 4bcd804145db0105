package bucketsource

import (
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/node"
)

// backlog is the object that is being read, and those of the listing after it.
type backlog struct {
	bytes  int64
	since  time.Time
	readTo atomic.Int64
}

func (b *backlog) measure() node.Unread {
	if b == nil {
		return node.Unread{}
	}
	return node.Unread{Bytes: max(0, b.bytes-b.readTo.Load()), Since: b.since}
}

// unreadBytes leaves out the objects that have failed before: they would be a backlog for ever.
func unreadBytes(entries ...entry) (total int64) {
	for _, e := range entries {
		if e.was == unread {
			total += e.size
		}
	}
	return total
}

// publishBacklog tells the metrics of the object that is next, which is the oldest.
func (r *reader) publishBacklog(next entry, bytes int64) {
	current := &backlog{bytes: bytes}
	if next.was == unread {
		current.since = time.Unix(0, next.modified)
	}
	r.backlog.Store(current)
}
