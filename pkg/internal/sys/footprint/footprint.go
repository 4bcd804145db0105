// Package footprint spends a process's memory where it buys speed.
package footprint

import "os"

// The collector runs when the heap has doubled. With little data that lives long, that would be every few
// milliseconds. Bytes that are never touched count as heap, but take no memory.
const ballastBytes = 20 << 20

var ballast []byte

// Shrink is called once, when the nodes are made and the work is about to begin.
func Shrink() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" && ballast == nil {
		ballast = make([]byte, ballastBytes)
	}
	releaseBinary()
}
