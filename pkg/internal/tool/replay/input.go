package replay

import (
	"fmt"
	"io"
	"math"
	"os"
	"syscall"
)

// Input is a file of letters, as far as it went before the replay. What the replay itself appends to it is not read.
type Input struct {
	name string
	size int64
	file *os.File // nil unless it cannot be opened again
}

// StandardInput is the path that stands for it.
const StandardInput = "-"

// Inputs measures the files. It keeps no plain file open, since there may be thousands.
func Inputs(paths []string) ([]Input, error) {
	var inputs []Input
	for _, path := range paths {
		input, err := measure(path)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

func measure(path string) (input Input, err error) {
	input = Input{name: "standard input", size: math.MaxInt64, file: os.Stdin}
	if path != StandardInput {
		input.name = path
		if input.file, err = os.Open(path); err != nil {
			return input, err
		}
	}
	// The file sink holds this lock while it appends, so the size is that of whole lines. Not every file can be locked.
	_ = syscall.Flock(int(input.file.Fd()), syscall.LOCK_SH)
	info, err := input.file.Stat()
	_ = syscall.Flock(int(input.file.Fd()), syscall.LOCK_UN)
	switch {
	case err != nil:
		return input, err
	case info.IsDir():
		return input, fmt.Errorf("%s is a folder: name the files in it", input.name)
	case !info.Mode().IsRegular():
		return input, nil
	case path == StandardInput:
		input.size = info.Size()
		return input, nil
	default:
		return Input{name: path, size: info.Size()}, input.file.Close()
	}
}

func (i Input) read(take func(io.Reader) error) (err error) {
	if i.file == nil {
		if i.file, err = os.Open(i.name); err != nil {
			return err
		}
	}
	defer i.file.Close() //nolint:errcheck // it was only read
	return take(io.LimitReader(i.file, i.size))
}
