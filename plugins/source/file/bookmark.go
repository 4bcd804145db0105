package file

import (
	"cmp"
	"hash/crc32"
	"hash/crc64"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/numastash/numastash/pkg/codec"
)

// identity stays with a file when it is renamed.
type identity struct {
	Device uint64 `json:"device"`
	Inode  uint64 `json:"inode"`
}

func identityOf(info fs.FileInfo) identity {
	stat := info.Sys().(*syscall.Stat_t)
	return identity{uint64(stat.Dev), stat.Ino} //nolint:unconvert // macOS has another type
}

func (i identity) compare(other identity) int {
	return cmp.Or(cmp.Compare(i.Device, other.Device), cmp.Compare(i.Inode, other.Inode))
}

// bookmark is a position in a file, and what the file looked like when it was read.
type bookmark struct {
	identity
	Path     string `json:"path"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"` // in nanoseconds
	// Digest is of the first and last bytes within Size. While they stay, the file has only grown.
	Digest uint64 `json:"digest"`
	// Checksum is of the bytes within Size, up to a limit. Only a batch has the time for it.
	Checksum uint32         `json:"checksum,omitempty"`
	Position codec.Position `json:"position"`
	// Finished says that nothing within Size is left to read.
	Finished bool `json:"finished,omitempty"`
}

func (b *bookmark) describes(info fs.FileInfo) bool {
	return b.Size == info.Size() && b.Modified == info.ModTime().UnixNano()
}

const digestedBytes = 1024

var digestTable = crc64.MakeTable(crc64.ISO)

func digest(file *os.File, size int64) (uint64, error) {
	length, hash := min(size, digestedBytes), crc64.New(digestTable)
	_, err := io.CopyBuffer(hash, io.MultiReader(io.NewSectionReader(file, 0, length), io.NewSectionReader(file, size-length, length)), make([]byte, digestedBytes))
	return hash.Sum64(), err
}

// update makes the bookmark describe the file as it is now. If the file was rewritten, it goes back to the start.
func (b *bookmark) update(file *os.File, info fs.FileInfo) error {
	before, err := digest(file, b.Size)
	if err != nil {
		return err
	}
	now, err := digest(file, info.Size())
	if err != nil {
		return err
	}
	if hasGrown := info.Size() > b.Size; before != b.Digest || !hasGrown && !b.describes(info) {
		b.Position = codec.Position{}
	}
	b.Size, b.Modified, b.Digest, b.Finished = info.Size(), info.ModTime().UnixNano(), now, false
	return nil
}

const checkedBytes = 64 << 20

// verify goes back to the start of a file that was edited between its first and last bytes. It comes before update.
func (b *bookmark) verify(file *os.File, size int64) error {
	hash, known := crc32.NewIEEE(), min(b.Size, checkedBytes)
	_, err := io.Copy(hash, io.NewSectionReader(file, 0, known))
	if b.Checksum != 0 && b.Checksum != hash.Sum32() {
		b.Position = codec.Position{}
	}
	if size < known {
		hash.Reset()
		known = 0
	}
	_, restErr := io.Copy(hash, io.NewSectionReader(file, known, min(size, checkedBytes)-known))
	b.Checksum = hash.Sum32()
	return cmp.Or(err, restErr)
}
