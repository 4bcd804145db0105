package parts_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parts"
)

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

func join(t *testing.T, messages []event.Message) (joined [][]byte, closeErr error) {
	t.Helper()
	var assembler parts.Assembler
	for _, m := range messages {
		whole, err := assembler.Add(m.Payload)
		if err != nil {
			t.Fatal(err)
		}
		if whole != nil {
			joined = append(joined, whole)
		}
	}
	return joined, assembler.Close()
}

func TestPartsFitAndJoinInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 100 {
		var all []event.Message
		var want [][]byte
		for i := range 3 {
			limit := parts.MinLimit + random.IntN(4000)
			m := event.Message{Payload: noise(10_000 + 3*random.IntN(10_000) + i), Keys: []string{strings.Repeat("k", random.IntN(5000))}}
			split := parts.Split(nil, m, limit)
			for _, part := range split {
				if part.Size() > limit || !parts.Is(part.Payload) || !json.Valid(part.Payload) || !slices.Equal(part.Tags, parts.Tags()) {
					t.Fatalf("under a limit of %d, a part has %d bytes and the tags %q: %.100s", limit, part.Size(), part.Tags, part.Payload)
				}
			}
			all, want = slices.Concat(all, split, split[1+random.IntN(len(split)):]), append(want, m.Payload)
		}
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		got, err := join(t, all)
		slices.SortFunc(got, bytes.Compare)
		if slices.SortFunc(want, bytes.Compare); err != nil || !slices.EqualFunc(got, want, bytes.Equal) {
			t.Fatalf("%d of 3 payloads were joined, or wrongly: %v", len(got), err)
		}
	}
}

func TestEqualPayloadsEachComeOut(t *testing.T) {
	payload := noise(3 << 20)
	first := parts.Split(nil, event.Message{Payload: payload, Keys: []string{"k"}, Metadata: []byte(`{"a":1}`)}, 1<<20)
	second := parts.Split(nil, event.Message{Payload: payload, Keys: []string{"a key that leaves less room"}}, 1<<20)
	if m := first[1]; !slices.Equal(m.Keys, []string{"k"}) || string(m.Metadata) != `{"a":1}` {
		t.Errorf("a part has the keys %q and the metadata %s", m.Keys, m.Metadata)
	}
	got, err := join(t, slices.Concat(first[:1], second[1:], second[:1], first[1:]))
	if err != nil || !slices.EqualFunc(got, [][]byte{payload, payload}, bytes.Equal) {
		t.Errorf("%d payloads came out: %v", len(got), err)
	}
}

func TestMissingAndDamagedParts(t *testing.T) {
	split := parts.Split(nil, event.Message{Payload: make([]byte, 4000)}, parts.MinLimit)
	if got, err := join(t, split[1:]); got != nil || err == nil || !strings.Contains(err.Error(), "1 of its 2 parts came") {
		t.Errorf("a missing part gave %v", err)
	}
	for _, c := range [][3]string{{"AAAA", "BBBB", "damaged"}, {`"index":1`, `"index":2`, "index 2 and count 2"}} {
		var assembler parts.Assembler
		_, _ = assembler.Add(split[0].Payload)
		if _, err := assembler.Add(bytes.Replace(split[1].Payload, []byte(c[0]), []byte(c[1]), 1)); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %q", err, c[2])
		}
	}
}

func TestOtherPayloadsPass(t *testing.T) {
	for _, payload := range []string{
		`text`, `{"oversize":true}`, `{"oversize":{},"data":"aGk="}`, `{"oversize":{"id":"mine","index":0,"count":1},"data":"aGk="}`,
	} {
		if got, err := new(parts.Assembler).Add([]byte(payload)); string(got) != payload || err != nil || parts.Is(got) {
			t.Errorf("%s became %s, %v", payload, got, err)
		}
	}
}

func FuzzParts(f *testing.F) {
	f.Add([]byte{}, uint8(0))
	f.Add(parts.Split(nil, event.Message{Payload: noise(90)}, parts.MinLimit)[0].Payload, uint8(200))
	f.Fuzz(func(t *testing.T, data []byte, times uint8) {
		if got, err := new(parts.Assembler).Add(data); err == nil && got != nil && !bytes.Equal(got, data) && !bytes.Contains(data, []byte("oversize")) {
			t.Errorf("%q became %q", data, got)
		}
		payload := bytes.Repeat(data, int(times))
		got, err := join(t, parts.Split(nil, event.Message{Payload: payload}, parts.MinLimit))
		if err != nil || len(got) != 1 || !bytes.Equal(got[0], payload) {
			t.Errorf("%d payloads came out: %v", len(got), err)
		}
	})
}
