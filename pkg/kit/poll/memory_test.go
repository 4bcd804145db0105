package poll

import (
	"encoding/json"
	"testing"
)

// read gives each letter its place in the alphabet as a mark, and returns the new ones.
func read(m *Memory, letters string) (admitted string) {
	m.Rewind()
	for _, letter := range letters {
		if m.Admit(KeyOf(int64(letter-'c'), []byte{byte(letter)})) {
			admitted += string(letter)
		}
	}
	return admitted
}

func TestMemoryCountsAndIsStored(t *testing.T) {
	var m Memory
	for _, step := range [][2]string{{"abb", "abb"}, {"abb", ""}, {"b", ""}, {"bdbab", "db"}, {"abbbd", ""}} {
		if got := read(&m, step[0]); got != step[1] {
			t.Errorf("%s gives %q, want %q", step[0], got, step[1])
		}
		stored, _ := json.Marshal(m)
		if err := json.Unmarshal(stored, &m); err != nil {
			t.Fatal(err)
		}
	}
}

func TestMemoryHoldsOnlyTheOverlap(t *testing.T) {
	var m Memory
	for mark := range int64(100_000) {
		m.Admit(Key{mark, 1})
		m.Forget(mark - 99)
	}
	if stored, _ := json.Marshal(m); len(m.counts) > 201 || len(stored) > 1210 || m.Clone().counts[Key{99_900, 1}].delivered != 1 {
		t.Errorf("%d records are held, in %d bytes", len(m.counts), len(stored))
	}
}

func FuzzMemory(f *testing.F) {
	f.Add([]byte{2, 1, 2, 3, 4, 5, 6, 7, 8})
	f.Add([]byte{2, 1})
	f.Fuzz(func(t *testing.T, packed []byte) {
		var first, second Memory
		if stored, _ := json.Marshal(packed); json.Unmarshal(stored, &first) != nil {
			return
		}
		if stored, _ := json.Marshal(first); json.Unmarshal(stored, &second) != nil || len(second.counts) != len(first.counts) {
			t.Errorf("%v comes back as %v", first, second)
		}
	})
}
