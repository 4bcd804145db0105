//go:build !linux

package footprint

func preferHugePages([]byte) {}
