//go:build !linux

package footprint

import "io"

// WidenPipe does nothing, since only Linux lets a pipe grow.
func WidenPipe(io.Reader) {}
