package file

import (
	"context"
	"os"
	"sync/atomic"

	"github.com/numastash/numastash/pkg/node"
)

// PassWatcher tells a test of a streaming source's passes.
type PassWatcher struct {
	*source
	follower atomic.Pointer[follower]
	last     *[]watched
}

// NewPassWatcher also returns the node to start, once.
func NewPassWatcher() (*PassWatcher, *node.Definition) {
	w := &PassWatcher{}
	return w, node.DefineSource(Node.Info, func(s settings, setup *node.Setup) (node.Source, error) {
		built, err := build(s, setup)
		w.source = built.(*source)
		return w, err
	})
}

func (w *PassWatcher) Read(ctx context.Context, out *node.Output) error {
	f := newFollower(w.source, out)
	defer f.close()
	w.last = f.backlog.Load()
	w.follower.Store(f)
	return f.readUnbounded(ctx)
}

// HasSurveyed reports whether a pass has ended its survey since the last call.
func (w *PassWatcher) HasSurveyed() bool {
	f := w.follower.Load()
	if f == nil {
		return false
	}
	before := w.last
	w.last = f.backlog.Load()
	return w.last != before
}

// CanSeeWriter reports whether the system tells that a file is open for writing, which it must be.
func CanSeeWriter(path string) bool {
	handle, err := os.Open(path)
	if err != nil {
		return false
	}
	defer closeFile(handle)
	return writerOf(handle) == writerOpen
}
