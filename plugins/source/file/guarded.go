package file

import (
	"hash/crc32"
	"io"
	"sync"
)

// guarded gives only the bytes that a file offset describes. A file can be truncated and filled again
// between two reads, above all while the sink holds the source up. It also takes what it gives into the checksum.
type guarded struct {
	file       io.ReaderAt
	fileOffset fileOffset
	// checkUpTo is 0 where no later pass or run will ask for the checksum.
	checkUpTo int64

	mu sync.Mutex // of the file offset's checksum, which acknowledgements read
}

func (g *guarded) ReadAt(p []byte, offset int64) (int, error) {
	n, err := g.file.ReadAt(p, offset)
	if err != nil {
		return 0, movedIfShort(err)
	}
	sum, checked := g.checksum()
	if upTo := min(offset, g.checkUpTo); checked < upTo { // an earlier read began or ended elsewhere
		if sum, err = extendChecksum(sum, g.file, checked, upTo); err != nil {
			return 0, err
		}
		checked = upTo
	}
	if upTo := min(offset+int64(n), g.checkUpTo); checked < upTo {
		sum, checked = crc32.Update(sum, crc32.IEEETable, p[checked-offset:upTo-offset]), upTo
	}
	if err := g.fileOffset.checkDigest(g.file); err != nil {
		return 0, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.fileOffset.Checksum, g.fileOffset.Checked = sum, checked
	return n, nil
}

// checksum covers all that has been read, within the limit.
func (g *guarded) checksum() (sum uint32, checked int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.fileOffset.Checksum, g.fileOffset.Checked
}
