//go:build unix && !linux

package interpreter

import "os"

func namelessFile() (*os.File, error) {
	file, err := os.CreateTemp("", "numastash-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
