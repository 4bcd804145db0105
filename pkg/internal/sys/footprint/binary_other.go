//go:build !linux

package footprint

func releaseBinary() {}
