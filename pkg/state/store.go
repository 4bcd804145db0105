// Package state is the small blob store behind STATE_URL, in which sources keep checkpoints and sinks journals.
package state

import (
	"context"
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
)

// Store holds blobs by name. A name may have slashes. It is safe for concurrent use, and does not retry.
type Store interface {
	// Put makes a blob durable, whole or not at all, in place of any with that name.
	Put(ctx context.Context, name string, data []byte) error
	// Read returns so many bytes from an offset, fewer at the blob's end, or with a negative length all
	// the rest. For a blob that is not there, the error is fs.ErrNotExist.
	Read(ctx context.Context, name string, offset, length int64) ([]byte, error)
	// List returns the blobs in a folder, by name.
	List(ctx context.Context, folder string) ([]Entry, error)
	// Delete succeeds for a blob that is not there, too.
	Delete(ctx context.Context, name string) error
	// Address says where a blob is, for messages.
	Address(name string) string
}

// Entry is a blob in a listing.
type Entry struct {
	Name     string // with its folder
	Size     int64
	Modified time.Time
}

// ReadAll returns a whole blob.
func ReadAll(ctx context.Context, store Store, name string) ([]byte, error) {
	return store.Read(ctx, name, 0, -1)
}

// Settings are the variables under the prefix STATE_.
type Settings struct {
	URL      string        `desc:"Where checkpoints, journals and the open windows of run are kept: file:///dir, s3://bucket/prefix, or none."`
	AfterEnd string        `default:"continue" oneof:"continue,restart,refuse" desc:"What a source does if an earlier run has read all its input. With continue it reads what is new, with restart everything, and with refuse it stops with an error. Under run, a source that feeds a reducer refuses by default."`
	Interval time.Duration `default:"5s" desc:"How often a source saves its checkpoint. It does so at its end too."`
	Reset    string        `desc:"Set this to any new value to make the source forget its checkpoint and start from the beginning. Each value acts only once."`
}

// Opener opens a folder of the store at an address. It connects to nothing yet.
type Opener func(address *url.URL, folder string) (Store, error)

// ErrURL is the error for a STATE_URL that names no store.
var ErrURL = config.Wrong("URL", errors.New("must be file:///an/absolute/folder, s3://bucket/prefix or none"))

// Open returns a folder of the store, or nil if there is none. The openers serve the schemes other than file.
func (s *Settings) Open(openers map[string]Opener, folder string) (Store, error) {
	if s.URL == "" || strings.EqualFold(s.URL, "none") {
		return nil, nil
	}
	address, err := url.Parse(s.URL)
	switch {
	case err != nil || address.User != nil || address.RawQuery != "" || address.Fragment != "":
	case address.Scheme == "file" && address.Host == "" && path.IsAbs(address.Path):
		return directory(filepath.Join(address.Path, folder)), nil
	case openers[address.Scheme] != nil:
		return openers[address.Scheme](address, folder)
	}
	return nil, ErrURL
}

// FileURL returns the STATE_URL of a folder.
func FileURL(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	return (&url.URL{Scheme: "file", Path: absolute}).String(), err
}
