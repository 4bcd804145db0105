package state

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/numastash/numastash/pkg/retry"
)

// ErrInUse is wrapped by the error of [Lock] when another process has the lock.
var ErrInUse = errors.New("another process is using it")

// Lock keeps other processes from a name until unlock is called or this one ends. Only a folder has locks.
func Lock(ctx context.Context, store Store, name string) (unlock func(), err error) {
	if _, isFolder := store.(directory); !isFolder {
		return func() {}, nil
	}
	path := store.Address(name + ".lock")
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, classify(err)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, classify(err)
	}
	unlock = func() { _ = file.Close() } // nothing was written
	// A process that was killed a moment ago may not have let go yet.
	for deadline := time.Now().Add(time.Second); ; {
		// Any other error is that of a file system without locks, which is no reason to stop.
		if !errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
			return unlock, nil
		}
		if time.Now().After(deadline) || retry.Sleep(ctx, 20*time.Millisecond) != nil {
			unlock()
			return nil, fmt.Errorf("%w: each run needs a state folder of its own", ErrInUse)
		}
	}
}
