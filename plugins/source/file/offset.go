package file

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"syscall"

	"github.com/cespare/xxhash/v2"

	"github.com/numastash/numastash/pkg/codec"
)

// identity stays with a file when it is renamed. Another file may get it once that one is deleted.
type identity struct {
	Device uint64 `json:"device"`
	Inode  uint64 `json:"inode"`
}

// stamp tells cheaply whether a file has changed.
type stamp struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"` // in nanoseconds
}

// entry is a path that leads to a file now.
type entry struct {
	identity
	stamp
	path      string
	isRegular bool
}

func entryOf(path string, info fs.FileInfo) entry {
	stat := info.Sys().(*syscall.Stat_t)
	return entry{
		identity: identity{uint64(stat.Dev), stat.Ino}, //nolint:unconvert // macOS has another type
		stamp:    stamp{info.Size(), info.ModTime().UnixNano()},
		path:     path, isRegular: info.Mode().IsRegular(),
	}
}

// oldestFirst orders rotated files. Of two with one time, app.log.2 is older than app.log.1.
func oldestFirst(a, b entry) int {
	if a.Modified != b.Modified {
		return cmp.Compare(a.Modified, b.Modified)
	}
	return cmp.Or(cmp.Compare(rotationCount(b.path), rotationCount(a.path)), cmp.Compare(a.path, b.path))
}

// fileOffset is a position in a file, and what the file looked like when it was last seen.
type fileOffset struct {
	identity
	Path string `json:"path"`
	// Log is the path at which the file was written, if it has been rotated since.
	Log string `json:"log,omitempty"`
	stamp
	// Digest is of the first and last bytes within Size.
	Digest uint64 `json:"digest"`
	// Checksum is of the first Checked bytes.
	Checksum uint32         `json:"checksum,omitempty"`
	Checked  int64          `json:"checked,omitempty"`
	Version  version        `json:"version,omitzero"`
	Position codec.Position `json:"position"`
	// Skipped is how many of its bytes are not to be read, until Position has passed them.
	Skipped int64 `json:"skipped,omitempty"`
	// Finished says that nothing within Size is left to read.
	Finished bool `json:"finished,omitempty"`
	// Active says that the file was appended to lately, so there may be more beyond Size.
	Active bool `json:"active,omitempty"`
}

func (b *fileOffset) log() string {
	return cmp.Or(b.Log, b.Path)
}

func (b *fileOffset) entry() entry {
	return entry{identity: b.identity, stamp: b.stamp, path: b.Path, isRegular: true}
}

// moveTo gives the file offset to another name or another file with the same content.
func (b *fileOffset) moveTo(e entry, log string) {
	b.identity, b.Path, b.Log = e.identity, e.path, ""
	if log != e.path {
		b.Log = log
	}
}

// version names a file's content for event ids. It follows from what no rotation changes, the log's
// path and the first line, so it comes out the same where a kill has left no file offset.
type version struct {
	Key uint64 `json:"key"`
	// Generation counts the earlier files with that key, such as exports with one header.
	Generation int `json:"generation,omitempty"`
}

func versionKey(log string, firstLine []byte) uint64 {
	return xxhash.Sum64String(filepath.Clean(log) + "\x00" + string(firstLine))
}

func (v version) String() string {
	return fmt.Sprintf("%016x-%d", v.Key, v.Generation)
}

// versions knows which are taken.
type versions struct {
	// Next is each key's first free generation, and Floor that of any other key.
	Next  map[uint64]int `json:"next,omitempty"`
	Floor int            `json:"floor,omitempty"`
}

func (v *versions) free(key uint64) version {
	return version{key, max(v.Next[key], v.Floor)}
}

func (v *versions) use(taken version) {
	if taken.Key == 0 || taken.Generation < v.free(taken.Key).Generation {
		return
	}
	if v.Next == nil {
		v.Next = map[uint64]int{}
	}
	v.Next[taken.Key] = taken.Generation + 1
}

const spareKeys = 1000

// compact forgets the keys once most are of files that are gone, and starts above all their generations.
func (v *versions) compact(files int) bool {
	if len(v.Next) <= 2*files+spareKeys {
		return false
	}
	for _, generation := range v.Next {
		v.Floor = max(v.Floor, generation)
	}
	v.Next = nil
	return true
}

func (v *versions) clone() versions {
	return versions{maps.Clone(v.Next), v.Floor}
}
