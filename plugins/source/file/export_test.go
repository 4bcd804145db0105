package file

import "os"

// CanSeeWriter reports whether the system tells that a file is open for writing, which it must be.
func CanSeeWriter(path string) bool {
	handle, err := os.Open(path)
	if err != nil {
		return false
	}
	defer closeFile(handle)
	return writerOf(handle) == writerOpen
}
