package state

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/numastash/numastash/pkg/kit/durable"
	"github.com/numastash/numastash/pkg/retry"
)

// directory is a store of files.
type directory string

// An unfinished file this old was left by a kill.
const abandonedAfter = time.Hour

func (d directory) Address(name string) string {
	return filepath.Join(string(d), name)
}

func (d directory) Put(_ context.Context, name string, data []byte) error {
	return classify(durable.WriteFile(d.Address(name), data, 0o600))
}

func (d directory) Read(_ context.Context, name string, offset, length int64) ([]byte, error) {
	file, err := os.Open(d.Address(name))
	if err != nil {
		return nil, classify(err)
	}
	defer file.Close() //nolint:errcheck // it was only read
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if rest := max(info.Size()-offset, 0); length < 0 || length > rest {
		length = rest
	}
	data := make([]byte, length)
	_, err = io.ReadFull(io.NewSectionReader(file, offset, length), data)
	return data, err
}

func (d directory) List(_ context.Context, folder string) ([]Entry, error) {
	files, err := os.ReadDir(d.Address(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var entries []Entry
	for _, file := range files {
		name := path.Join(folder, file.Name())
		switch info, err := file.Info(); {
		case err != nil || info.IsDir(): // it was deleted meanwhile
		case !strings.HasPrefix(file.Name(), durable.UnfinishedPrefix):
			entries = append(entries, Entry{Name: name, Size: info.Size(), Modified: info.ModTime()})
		case time.Since(info.ModTime()) > abandonedAfter:
			_ = os.Remove(d.Address(name)) // the next listing tries again
		}
	}
	return entries, classify(err)
}

func (d directory) Delete(_ context.Context, name string) error {
	if err := os.Remove(d.Address(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func classify(err error) error {
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EROFS) {
		return retry.Misconfigured(err)
	}
	return err
}
