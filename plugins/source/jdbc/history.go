package jdbc

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"sort"
	"time"
)

// cursorCounts counts rows by their cursors, which must be added in order. It never writes over a run, so a copy of it is a snapshot.
type cursorCounts struct {
	runs []run
	last run // which may still grow; it is empty only if all is
	rows int64
}

// run is consecutive cursors that have the same number of rows, as most ids do.
type run struct {
	first, length, rowsEach int64
}

// longestRun is the step in which the oldest ids are forgotten.
const longestRun = 1000

func (m *cursorCounts) add(cursor, rows int64) {
	m.rows += rows
	if m.last.rowsEach == rows && m.last.first+m.last.length == cursor && m.last.length < longestRun {
		m.last.length++
		return
	}
	if m.last.length > 0 {
		m.runs = append(m.runs, m.last)
	}
	m.last = run{cursor, 1, rows}
}

func (r run) endsBefore(cursor int64) bool {
	return r.first+r.length <= cursor
}

func (m *cursorCounts) rowsAt(cursor int64) int64 {
	found := m.last
	if cursor < found.first {
		i := sort.Search(len(m.runs), func(i int) bool { return !m.runs[i].endsBefore(cursor) })
		if i < len(m.runs) {
			found = m.runs[i]
		}
	}
	if cursor < found.first || found.endsBefore(cursor) {
		return 0
	}
	return found.rowsEach
}

func (m *cursorCounts) least() int64 {
	if len(m.runs) > 0 {
		return m.runs[0].first
	}
	return m.last.first
}

// MarshalJSON gives base64 of three varints for each run: its step from the one before, its length, and its rows for each cursor.
func (m cursorCounts) MarshalJSON() ([]byte, error) {
	packed, previous := []byte{}, int64(0)
	for _, r := range append(slices.Clip(m.runs), m.last) {
		if r.length == 0 { // there are none
			break
		}
		for _, number := range [...]int64{r.first - previous, r.length, r.rowsEach} {
			packed = binary.AppendVarint(packed, number)
		}
		previous = r.first
	}
	return json.Marshal(packed)
}

func (m *cursorCounts) UnmarshalJSON(data []byte) error {
	var packed []byte
	if err := json.Unmarshal(data, &packed); err != nil {
		return err
	}
	*m = cursorCounts{}
	for len(packed) > 0 {
		var numbers [3]int64
		for i := range numbers {
			number, length := binary.Varint(packed)
			if length <= 0 || i > 0 && number <= 0 {
				return errors.New("the list of tracking values is damaged")
			}
			numbers[i], packed = number, packed[length:]
		}
		if m.last.length > 0 {
			m.runs = append(m.runs, m.last)
		}
		m.last = run{m.last.first + numbers[0], numbers[1], numbers[2]}
		m.rows += m.last.length * m.last.rowsEach
	}
	return nil
}

// history is the delivered rows below the floor, by which one that appears among them is known.
type history struct {
	// Recent is those from the cursor From on. Of those below it, Older is only the number.
	Recent cursorCounts `json:"recent"`
	From   int64        `json:"from,string"`
	Older  int64        `json:"older,omitzero"`
	// CountedAt is when Older was last compared with the database.
	CountedAt time.Time `json:"counted_at,omitzero"`
}

// mostRuns bounds a checkpoint, in which a run takes about 7 bytes.
const mostRuns = 100_000

// add keeps at least the last mostRows rows among the recent ones, as far as mostRuns allows.
func (h *history) add(cursor, rows, mostRows int64) {
	recent := &h.Recent
	recent.add(cursor, rows)
	for len(recent.runs) > 0 {
		oldest := recent.runs[0]
		dropped := oldest.length * oldest.rowsEach
		if len(recent.runs) < mostRuns && recent.rows-dropped < mostRows {
			return
		}
		recent.runs, recent.rows = recent.runs[1:], recent.rows-dropped
		h.From, h.Older = oldest.first+oldest.length, h.Older+dropped
	}
}

// tally turns cursors that come in order into a call for each different one, with its number of rows.
type tally struct {
	each         func(cursor, rows int64)
	cursor, rows int64
}

func (t *tally) add(cursor int64) {
	if cursor != t.cursor {
		t.flush()
	}
	t.cursor = cursor
	t.rows++
}

func (t *tally) flush() {
	if t.rows > 0 {
		t.each(t.cursor, t.rows)
	}
	t.rows = 0
}
