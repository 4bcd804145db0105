// Package footprint spends a process's memory where it buys speed.
package footprint

import (
	"os"
	"runtime/debug"
)

// The collector runs when the heap has doubled. With little data that lives long, that would be every few
// milliseconds. Bytes that are never touched count as heap, but take no memory.
const (
	ballastBytes = 20 << 20
	garbageBytes = ballastBytes * 3 / 2
)

var ballast []byte

// Shrink is called once, when the nodes are made and the work is about to begin.
func Shrink() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" && ballast == nil {
		prepareHeap()
	}
	releaseBinary()
}

// prepareHeap adds the ballast, and sets aside the room in which garbage will gather. The next collection frees that room.
// All of it is written again in each cycle, which takes fewer page faults and address translations with huge pages.
func prepareHeap() {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // or a collection would take the room for data that lives long
	ballast = make([]byte, ballastBytes)
	preferHugePages(make([]byte, garbageBytes))
}
