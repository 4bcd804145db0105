package poll

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
)

// read gives each letter its place in the alphabet as a cursor, and returns the new ones.
func read(m *DedupeSet, letters string) (admitted string) {
	m.Rewind()
	for _, letter := range letters {
		if m.Admit(KeyOf(int64(letter-'c'), []byte{byte(letter)})) > 0 {
			admitted += string(letter)
		}
	}
	return admitted
}

func TestDedupeSetCountsAndIsStored(t *testing.T) {
	var m DedupeSet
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

func TestDedupeSetHoldsOnlyTheOverlap(t *testing.T) {
	var m DedupeSet
	for cursor := range int64(100_000) {
		m.Admit(Key{cursor, 1})
		m.Forget(cursor - 99)
	}
	if stored, _ := json.Marshal(m); m.Len() != 100 || len(m.freshCounts) > 100 || len(stored) > 1210 || m.AdmitOnce(Key{99_900, 1}) != 0 {
		t.Errorf("%d records are held, in %d bytes", m.Len(), len(stored))
	}
}

// The model is a count for each key.
func TestDedupeSetAgreesWithCountsInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var set DedupeSet
	delivered := map[Key]int{}
	for floor := range int64(200) {
		set.Rewind()
		snapshot := set
		before, _ := json.Marshal(snapshot)
		met := map[Key]int{}
		for range 40 {
			if random.IntN(10) == 0 {
				set.Forget(floor) // which sorts
			}
			key := Key{floor + random.Int64N(5), random.Uint64N(4)}
			met[key]++
			want := 0
			if met[key] > delivered[key] {
				want, delivered[key] = met[key], met[key]
			}
			if got := set.Admit(key); got != want {
				t.Fatalf("%v is admitted as %d, want %d", key, got, want)
			}
		}
		for key := range set.Forget(floor + 1) {
			if delivered[key]--; key.Cursor != floor || delivered[key] < 0 {
				t.Fatalf("%v is forgotten at %d", key, floor)
			}
		}
		if after, _ := json.Marshal(snapshot); string(after) != string(before) {
			t.Fatal("a snapshot has changed")
		}
	}
}

func FuzzDedupeSet(f *testing.F) {
	f.Add([]byte{2, 1, 2, 3, 4, 5, 6, 7, 8})
	f.Add([]byte{2, 1})
	f.Fuzz(func(t *testing.T, packed []byte) {
		var first, second DedupeSet
		if stored, _ := json.Marshal(packed); json.Unmarshal(stored, &first) != nil {
			return
		}
		if stored, _ := json.Marshal(first); json.Unmarshal(stored, &second) != nil || second.Len() != first.Len() {
			t.Errorf("%v comes back as %v", first, second)
		}
	})
}
