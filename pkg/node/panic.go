package node

import (
	"fmt"
	"runtime/debug"
)

type panicked struct {
	value, stack string
}

func (p *panicked) Error() string {
	return "panic: " + p.value
}

// catchPanic, deferred, turns a node's panic into an error. The SDK would stop the process,
// and Numaflow would then send the same message again without end.
func catchPanic(err *error) {
	if value := recover(); value != nil {
		*err = &panicked{value: fmt.Sprint(value), stack: string(debug.Stack())}
	}
}

func guard(call func() error) (err error) {
	defer catchPanic(&err)
	return call()
}
