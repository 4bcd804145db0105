package listen

import (
	"errors"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/node"
)

// After the source was stopped, a connection is read until it is quiet for quietAtStop, or for drainTime at most.
// Any other socket is read until nothing waits in it after quietAtStop.
const (
	quietAtStop = 200 * time.Millisecond
	drainTime   = 5 * time.Second
)

var errStillSending = errors.New("the source has stopped, and the sender did not")

// drain is the reading of one socket after the stop.
type drain struct {
	end time.Time
}

// hasTime starts the time at its first call. Once that is over, it warns of what is lost.
func (d *drain) hasTime(out *node.Output, loss string) bool {
	if d.end.IsZero() {
		d.end = time.Now().Add(drainTime)
	}
	if time.Now().After(d.end) {
		out.WarnOfLoss(loss, errStillSending)
		return false
	}
	return true
}

// hasInput tells a quiet socket from one whose deadline passed while we waited for the pipeline, or for a core.
func hasInput(socket syscall.Conn) bool {
	return network.Poll(socket, unix.POLLIN)
}
