//go:build !linux

package footprint

// ReleaseBinary does nothing, since it needs Linux's list of a process's pages.
func ReleaseBinary() {}
