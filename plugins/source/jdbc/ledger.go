package jdbc

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/numastash/numastash/pkg/kit/poll"
)

// ledger is the delivered rows that a query may give again. One statement can give a million rows
// the same time, which is too many for a [poll.Memory], so it holds plain lists, and a checkpoint
// holds a Memory only while they are short.
//
// It never writes over a key, so a copy of it is a snapshot.
type ledger struct {
	known []poll.Key // from before this query, sorted
	met   []bool     // which of those this query has given
	fresh []poll.Key // from this query, in the order of their marks

	// restored stands for the ledger until a query has gone over all of its rows.
	restored *storedLedger
	recall   *poll.Memory // the reader's copy of its rows
}

// storedLedger is a ledger in a checkpoint.
type storedLedger struct {
	Rows   *poll.Memory `json:"rows,omitempty"`
	Digest *digest      `json:"digest,omitempty"`
}

// digest tells whether many rows are the same as before, in whatever order.
type digest struct {
	Count int    `json:"count"`
	Sum   uint64 `json:"sum,string"`
}

// mostStoredRows bounds a checkpoint, in which a row takes about 12 bytes.
const mostStoredRows = 20_000

func compareKeys(a, b poll.Key) int {
	return cmp.Or(cmp.Compare(a.Mark, b.Mark), cmp.Compare(a.Hash, b.Hash))
}

// rewind starts a query.
func (l *ledger) rewind() {
	if len(l.fresh) > 0 {
		l.known, l.fresh = slices.Concat(l.known, l.fresh), nil
		slices.SortFunc(l.known, compareKeys)
	}
	if l.met = make([]bool, len(l.known)); l.recall != nil {
		l.recall.Rewind()
	}
}

// admit reports whether a row is new: whether this query has given it more often than it was delivered.
func (l *ledger) admit(key poll.Key) bool {
	isNew := l.recall == nil || l.recall.Admit(key)
	// Of equal keys, those that were met come first.
	i := sort.Search(len(l.known), func(i int) bool {
		order := compareKeys(l.known[i], key)
		return order > 0 || order == 0 && !l.met[i]
	})
	if i < len(l.known) && l.known[i] == key {
		l.met[i] = true
		return false
	}
	l.fresh = append(l.fresh, key)
	return isNew
}

// holds reports whether a row was delivered before this query.
func (l *ledger) holds(key poll.Key) bool {
	_, found := slices.BinarySearchFunc(l.known, key, compareKeys)
	return found
}

// forget drops the rows below a mark, and gives their marks in order.
func (l *ledger) forget(below int64) iter.Seq[int64] {
	from := func(keys []poll.Key) int {
		return sort.Search(len(keys), func(i int) bool { return keys[i].Mark >= below })
	}
	a, b := l.known[:from(l.known)], l.fresh[:from(l.fresh)]
	l.known, l.met, l.fresh = l.known[len(a):], l.met[len(a):], l.fresh[len(b):]
	return func(yield func(int64) bool) {
		for len(a)+len(b) > 0 {
			if len(a) == 0 || len(b) > 0 && b[0].Mark < a[0].Mark {
				a, b = b, a
			}
			if !yield(a[0].Mark) {
				return
			}
			a = a[1:]
		}
	}
}

// markOfLast returns the least mark among the count highest rows, or the least possible if there are fewer.
func (l *ledger) markOfLast(count int) (mark int64) {
	a, b := l.known, l.fresh
	if len(a)+len(b) < count {
		return math.MinInt64
	}
	for range count {
		if len(a) == 0 || len(b) > 0 && b[len(b)-1].Mark > a[len(a)-1].Mark {
			a, b = b, a
		}
		mark, a = a[len(a)-1].Mark, a[:len(a)-1]
	}
	return mark
}

// forgetUnmet ends a query that has given all rows. It returns the highest mark that it drops, or noMark.
func (l *ledger) forgetUnmet() (highest int64) {
	highest = noMark
	if !slices.Contains(l.met, false) {
		return highest
	}
	var kept []poll.Key
	for i, key := range l.known {
		if l.met[i] {
			kept = append(kept, key)
		} else {
			highest = key.Mark
		}
	}
	l.known, l.met = kept, slices.Repeat([]bool{true}, len(kept))
	return highest
}

func (l *ledger) caughtUp() {
	l.restored, l.recall = nil, nil
}

func (l *ledger) hasDigest() bool {
	return l.restored != nil && l.restored.Digest != nil
}

// recounted takes the rows that are there now. Unless they are the digest's, all of them count as new.
func (l *ledger) recounted(keys []poll.Key) {
	if !l.hasDigest() {
		return
	}
	if digestOf(keys) == *l.restored.Digest {
		slices.SortFunc(keys, compareKeys)
		l.known = keys
	}
	l.caughtUp()
}

func digestOf(lists ...[]poll.Key) (d digest) {
	for _, keys := range lists {
		for _, key := range keys {
			d.Count, d.Sum = d.Count+1, d.Sum+key.Hash
		}
	}
	return d
}

func (l *ledger) store() *storedLedger {
	switch count := len(l.known) + len(l.fresh); {
	case l.restored != nil || count == 0:
		return l.restored
	case count > mostStoredRows:
		return &storedLedger{Digest: new(digestOf(l.known, l.fresh))}
	}
	var rows poll.Memory
	rows.Add(l.known...)
	rows.Add(l.fresh...)
	return &storedLedger{Rows: &rows}
}

func restoreLedger(stored *storedLedger) ledger {
	if stored != nil && stored.Rows != nil {
		return ledger{restored: stored, recall: new(stored.Rows.Clone())}
	}
	return ledger{restored: stored}
}
