//go:build !linux

package file

import "os"

func writerOf(*os.File) writer {
	return writerUnknown
}

func wasTouched(*os.File) bool {
	return false
}
