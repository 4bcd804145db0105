// Package ballast makes the collector run less often in a program that imports it.
//
// The collector runs when the heap has doubled. With little data that lives long, that would be every few
// milliseconds. Bytes that are never touched count as heap, but take no memory.
package ballast

import "os"

const ballastBytes = 20 << 20

var ballast []byte //nolint:unused // it only has to stay alive

// A package that imports so little is among the first to start, so the collector leaves the others' start alone too.
func init() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, ballastBytes)
	}
}
