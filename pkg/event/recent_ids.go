package event

// RecentIDs finds the events that come again after a restart. Those were among the last to come the first time,
// so it remembers at least the last [RememberedIDs]. Its zero value is empty.
type RecentIDs struct {
	current, previous map[ID]struct{}
}

// RememberedIDs covers several seconds between checkpoints at the full speed of a source.
const RememberedIDs = 400_000

// IsRepeat remembers an id, and reports whether it was known. An event without an id is never a repeat.
func (r *RecentIDs) IsRepeat(id ID) bool {
	if id.IsZero() {
		return false
	}
	if r.current == nil || len(r.current) >= RememberedIDs {
		r.current, r.previous = map[ID]struct{}{}, r.current
	}
	known := len(r.current)
	r.current[id] = struct{}{}
	_, isOlder := r.previous[id]
	return isOlder || len(r.current) == known
}
