package order

import (
	"testing"

	"github.com/numastash/numastash/pkg/event"
)

func TestKeysForSortingCompareAsPlainOnesDo(t *testing.T) {
	values, err := event.NewArena(event.DefaultLimits).Parse(`[null, true, false, 0, -0, 0.0, 1, 1.0, "1", " 1 ", "+1", ".5", "5.", "007", -1, -2.5, 1e-400, -1e-400, 1e400, 2e400, -1e400,
		9007199254740993, 9007199254740992, 0.1, 0.10000000000000000001, "1e5", "1E5", "1_0", "0x10", "1,5", "-", "",
		"2026-01-01T00:00:00Z", "2026-01-01T09:00:00+09:00", "2026-01-01T00:00:00.000000001Z", "1969-12-31T23:59:59.9999999Z", "9999-01-01T00:00:00Z", "0001-01-01T00:00:00Z",
		"a", "a\u0000", "\u0000", "abcdefgh", "abcdefgh\u0000", "abcdefghi", "abcdefghj", "é", "Z", [1], {"a":1}]`)
	if err != nil {
		t.Fatal(err)
	}
	for _, left := range values.Elements() {
		for _, right := range values.Elements() {
			a, b := KeyOf(left), KeyOf(right)
			if want := a.Compare(b); a.ForSorting().Compare(b.ForSorting()) != want || a.ForSorting().Compare(b) != want {
				t.Errorf("%q and %q are no longer in the order %d", left.Text(), right.Text(), want)
			}
		}
	}
}
