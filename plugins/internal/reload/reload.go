// Package reload keeps a filter up to date with a file.
package reload

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/retry"
)

// File is embedded in a filter, which it makes a node.Starter.
type File struct {
	Path string
	// Interval is how often it is checked for changes. With 0 or less, that is never.
	Interval time.Duration
	Log      *slog.Logger
	// Use takes the file's new text. After an error, the filter must keep what it had.
	Use func(text string) error

	mu       sync.Mutex
	sum      [sha256.Size]byte
	isLoaded bool
	settled  os.FileInfo // of the file as it was loaded, if it was old enough then that any change shows in its time
}

// Start reloads the file beside the events, so that none waits for a large one.
func (f *File) Start(ctx context.Context) error {
	go func() {
		for f.Interval > 0 && retry.Sleep(ctx, f.Interval) == nil {
			if err := f.Load(); err != nil {
				f.Log.Warn("the file's last good content stays in use", "reason", err)
			}
		}
	}()
	return nil
}

// Load reads the file, and has it used if it has changed.
func (f *File) Load() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	info, err := os.Stat(f.Path)
	if err == nil && f.isUnchanged(info) {
		return nil
	}
	f.settled = nil
	isSettled := err == nil && time.Since(info.ModTime()) > coarsestFileTime
	if err = f.read(); err == nil && isSettled {
		f.settled = info
	}
	return err
}

const coarsestFileTime = 2 * time.Second

func (f *File) isUnchanged(now os.FileInfo) bool {
	return f.settled != nil && os.SameFile(f.settled, now) && f.settled.Size() == now.Size() && f.settled.ModTime().Equal(now.ModTime())
}

func (f *File) read() error {
	data, err := os.ReadFile(f.Path)
	sum := sha256.Sum256(data)
	if err != nil || sum == f.sum {
		return err
	}
	text := strings.TrimPrefix(event.View(data), "\uFEFF")
	if f.isLoaded && strings.TrimSpace(text) == "" { // it may be in the middle of being written
		return fmt.Errorf("%s: is empty", f.Path)
	}
	if err := f.Use(text); err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	f.sum, f.isLoaded = sum, true
	return nil
}
