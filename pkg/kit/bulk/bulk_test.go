package bulk

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// word is an item whose size is its length.
type word struct {
	Item
	text string
}

func words(text string) (items []*word) {
	for i, w := range strings.Fields(text) {
		items = append(items, &word{Item{Event: i, Size: len(w), Err: errors.New("of an earlier attempt")}, w})
	}
	return items
}

func resultOf(w *word) string {
	switch {
	case w.Err == nil:
		return "+"
	case IsRefused(w.Err):
		return "x"
	default:
		return "?"
	}
}

var errDown = errors.New("down")

// answer refuses a request with "bad" and is down for one with "down". It answers for "busy" and "odd" alone.
func answer(items []*word) error {
	has := func(text string) bool {
		return slices.ContainsFunc(items, func(w *word) bool { return w.text == text })
	}
	if has("bad") {
		return Refused(errors.New("bad"))
	}
	if has("down") {
		return errDown
	}
	for _, w := range items {
		w.Err = map[string]error{"busy": errors.New("busy"), "odd": Refused(errors.New("odd"))}[w.text]
	}
	return nil
}

func TestSend(t *testing.T) {
	for _, c := range []struct {
		name                     string
		maxBytes, maxItems       int
		items, requests, results string
	}{
		{"nothing", 0, 0, "", "", ""},
		{"no limits", 0, 0, "a b c", "a b c", "+++"},
		{"a count", 0, 2, "a b c d e", "a b|c d|e", "+++++"},
		{"a size", 4, 0, "aa bb c dddd", "aa bb|c|dddd", "++++"},
		{"both", 4, 2, "a b c dddd", "a b|c|dddd", "++++"},
		{"an item over the size", 2, 0, "a large b", "a|large|b", "+++"},
		{"a refusal", 0, 0, "a b bad c", "a b bad c|a b|bad c|bad|c", "++x+"},
		{"a refusal leaves later requests whole", 0, 2, "bad a b c", "bad a|bad|a|b c", "x+++"},
		{"an outage", 0, 2, "a b c down d", "a b|c down", "++???"},
		{"an outage while halving", 0, 0, "bad a down b bad", "bad a down b bad|bad a|bad|a|down b bad|down", "x+???"},
		{"a result for each item", 0, 3, "a busy odd b", "a busy odd|b", "+?x+"},
	} {
		var requests []string
		items, sender := words(c.items), Sender[*word]{MaxBytes: c.maxBytes, MaxItems: c.maxItems}
		outage := sender.Send(t.Context(), items, func(items []*word) error {
			var texts []string
			for _, w := range items {
				texts = append(texts, w.text)
			}
			requests = append(requests, strings.Join(texts, " "))
			return answer(items)
		})
		results := ""
		for _, w := range items {
			results += resultOf(w)
		}
		if got := strings.Join(requests, "|"); got != c.requests || results != c.results || errors.Is(outage, errDown) != strings.Contains(c.items, "down") {
			t.Errorf("%s: the requests are %s, the results %s, and the outage is %v", c.name, got, results, outage)
		}
	}
}

// Whatever the limits and failures, an item is stored once if its result says so, and only a bad one is refused.
func TestResultsAreTrue(t *testing.T) {
	for seed := range uint64(2000) {
		checkResults(t, seed)
	}
}

func checkResults(t *testing.T, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	var text string
	for range random.IntN(40) {
		text += []string{"bad ", "a ", "bb ", "ccc ", "dddddddd "}[random.IntN(5)]
	}
	items, sender := words(text), Sender[*word]{MaxBytes: random.IntN(30), MaxItems: random.IntN(8), Concurrency: random.IntN(4)}
	serverBytes, requestsLeft := 8+random.IntN(30), random.IntN(80)
	var mu sync.Mutex
	var stored []int
	outage := sender.Send(t.Context(), items, func(items []*word) error {
		mu.Lock()
		defer mu.Unlock()
		size := 0
		for _, w := range items {
			size += w.Size
		}
		if len(items) == 0 || len(items) > 1 && (sender.MaxBytes > 0 && size > sender.MaxBytes || sender.MaxItems > 0 && len(items) > sender.MaxItems) {
			t.Errorf("seed %d: a request has %d items of %d bytes", seed, len(items), size)
		}
		requestsLeft--
		if requestsLeft == 0 {
			return errDown
		}
		if size > serverBytes || answer(items) != nil {
			return Refused(errors.New("refused"))
		}
		for _, w := range items {
			stored = append(stored, w.Event)
		}
		return nil
	})
	var want []int
	var results string
	for _, w := range items {
		result := resultOf(w)
		results += result
		if result == "+" {
			want = append(want, w.Event)
		}
		if result == "x" && w.text != "bad" {
			t.Errorf("seed %d: %s is refused", seed, w.text)
		}
	}
	if sender.Concurrency > 1 {
		slices.Sort(stored)
	} else if strings.Contains(strings.TrimRight(results, "?"), "?") {
		t.Errorf("seed %d: an item has overtaken one that is tried again: %s", seed, results)
	}
	if !slices.Equal(stored, want) || strings.Contains(results, "?") != (outage != nil) {
		t.Errorf("seed %d: %v are stored, the results are %s, and the outage is %v", seed, stored, results, outage)
	}
}

type delayed struct{ error }

func (delayed) RetryAfter() time.Duration { return time.Hour }

func TestAnOutageLastsOnlyIfTheServerSaysSo(t *testing.T) {
	for outage, want := range map[error]int{errDown: 2, delayed{errDown}: 1} {
		var sender Sender[*word]
		requests := 0
		for range 2 {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			items := words("a")
			_ = sender.Send(ctx, items, func([]*word) error { requests++; return outage })
			cancel()
			if resultOf(items[0]) != "?" {
				t.Errorf("the result is %v", items[0].Err)
			}
		}
		if requests != want {
			t.Errorf("%T: %d requests, want %d", outage, requests, want)
		}
	}
}
