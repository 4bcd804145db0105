package jq

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/numastash/numastash/pkg/event"
)

func TestPatternsFromDataAreForgotten(t *testing.T) {
	liveObjects := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapObjects
	}
	j := job{Source: `. as $pattern | "a" | test($pattern)`, Terms: terms{Limits: event.DefaultLimits, MaxRecordBytes: 100}}
	before := liveObjects()
	const events = 8 * 1024 // a kept pattern is more than ten objects
	for i := range events {
		j.Inputs = [][]byte{fmt.Appendf(nil, `"n%d"`, i)}
		if _, err := work(j, nil); err != nil {
			t.Fatal(err)
		}
	}
	if after := liveObjects(); after > before+5*events {
		t.Errorf("%d objects are still held", after-before)
	}
}
