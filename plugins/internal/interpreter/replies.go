package interpreter

import (
	"errors"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// gatherTime is how long answers are left to gather, while many are still to come.
const gatherTime = 200 * time.Microsecond

// replyPipe is our end of the pipe for answers. Go's poller does not know it, because
// each answer would wake that, which costs more than a short script does.
type replyPipe struct {
	*os.File
	deadline time.Time
	gathers  bool
}

func newReplyPipe() (ours *replyPipe, theirs *os.File, err error) {
	syscall.ForkLock.RLock() // no other child may inherit it
	defer syscall.ForkLock.RUnlock()
	var ends [2]int
	if err := syscall.Pipe(ends[:]); err != nil {
		return new(replyPipe), nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return &replyPipe{File: os.NewFile(uintptr(ends[0]), "replies")}, os.NewFile(uintptr(ends[1]), "replies"), nil
}

func (p *replyPipe) Read(into []byte) (int, error) {
	if p.gathers && !p.isReadable(0) {
		time.Sleep(gatherTime)
	}
	for !p.isReadable(min(time.Until(p.deadline), time.Hour)) {
		if time.Now().After(p.deadline) {
			return 0, os.ErrDeadlineExceeded
		}
	}
	return p.File.Read(into)
}

// isReadable is also true where a read would fail at once.
func (p *replyPipe) isReadable(within time.Duration) bool {
	milliseconds := max(within+time.Millisecond-1, 0).Milliseconds()
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(p.Fd()), Events: unix.POLLIN}}, int(milliseconds))
	return ready != 0 && !errors.Is(err, syscall.EINTR)
}
