package file

import (
	"bytes"
	"errors"
	"hash/crc32"
	"hash/crc64"
	"io"
	"math"
	"os"

	"github.com/numastash/numastash/pkg/codec"
)

const (
	digestedBytes = 1024
	checkedBytes  = 64 << 20
	copyBytes     = 128 << 10
)

var digestTable = crc64.MakeTable(crc64.ISO)

// errMoved says that a file is not what it was at the last survey. The next one finds out why.
var errMoved = errors.New("the file keeps being replaced or rewritten while it is read")

// open returns errMoved if the path leads to another file by now, or to none.
func (e entry) open() (*os.File, error) {
	handle, err := os.Open(e.path)
	if isAbsent(err) {
		return nil, errMoved
	} else if err != nil {
		return nil, err
	}
	info, err := handle.Stat()
	if err == nil && entryOf(e.path, info).identity != e.identity {
		err = errMoved
	}
	if err != nil {
		closeFile(handle)
		return nil, err
	}
	return handle, nil
}

func closeFile(handle *os.File) {
	_ = handle.Close() // it was only read
}

// digest sums up the first and last bytes within a size.
func digest(file io.ReaderAt, size int64) (uint64, error) {
	length := min(size, digestedBytes)
	ends := make([]byte, 2*length)
	_, err := file.ReadAt(ends[:length], 0)
	if err == nil {
		_, err = file.ReadAt(ends[length:], size-length)
	}
	return crc64.Checksum(ends, digestTable), movedIfShort(err)
}

func movedIfShort(err error) error {
	if errors.Is(err, io.EOF) {
		return errMoved
	}
	return err
}

// checkDigest returns errMoved unless the file still has the first and last bytes that the file offset knows.
func (b *fileOffset) checkDigest(file io.ReaderAt) error {
	sum, err := digest(file, b.Size)
	if err == nil && sum != b.Digest {
		return errMoved
	}
	return err
}

// checkAll is checkDigest, and notices an edit between those bytes too.
func (b *fileOffset) checkAll(file io.ReaderAt) error {
	if err := b.checkDigest(file); err != nil {
		return err
	}
	sum, err := extendChecksum(0, file, 0, b.Checked)
	if err == nil && sum != b.Checksum {
		return errMoved
	}
	return err
}

func extendChecksum(sum uint32, file io.ReaderAt, from, to int64) (uint32, error) {
	buffer := make([]byte, min(to-from, copyBytes))
	for from < to {
		n, err := file.ReadAt(buffer[:min(to-from, copyBytes)], from)
		if err != nil {
			return 0, movedIfShort(err)
		}
		sum = crc32.Update(sum, crc32.IEEETable, buffer[:n])
		from += int64(n)
	}
	return sum, nil
}

// firstLine returns the start of a file's first line that is not empty, after decompression.
func firstLine(file io.ReaderAt, size int64) []byte {
	content, release, err := codec.Decompress(io.NewSectionReader(file, 0, size))
	if err != nil {
		return nil // reading it reports that
	}
	defer release()
	for {
		start, _ := content.Peek(digestedBytes) // it may end sooner
		text := bytes.TrimLeft(start, "\x00\r\n")
		if len(text) == len(start) {
			line, _, _ := bytes.Cut(text, []byte("\n"))
			return bytes.Clone(bytes.TrimSuffix(line, []byte("\r")))
		}
		_, _ = content.Discard(len(start) - len(text)) // they are in the buffer
	}
}

// unpackedDigest returns the digest that a compressed file's content has within a size, and the content's length.
func unpackedDigest(file io.ReaderAt, size int64) (sum uint64, length int64, err error) {
	content, release, err := codec.Decompress(io.NewSectionReader(file, 0, math.MaxInt64))
	if err != nil {
		return 0, 0, err
	}
	defer release()
	var ends endsWriter
	length, err = io.Copy(&ends, io.LimitReader(content, size))
	if err != nil {
		return 0, 0, err
	}
	rest, err := io.Copy(io.Discard, content)
	return crc64.Checksum(append(ends.first, ends.last...), digestTable), length + rest, err
}

// endsWriter keeps the bytes that a digest is made of.
type endsWriter struct {
	first, last []byte
}

func (w *endsWriter) Write(p []byte) (int, error) {
	w.first = append(w.first, p[:min(len(p), digestedBytes-len(w.first))]...)
	w.last = append(w.last, p[max(len(p)-digestedBytes, 0):]...)
	w.last = w.last[max(len(w.last)-digestedBytes, 0):]
	return len(p), nil
}

// isCopy reports whether a file, compressed or not, holds nothing but the original's start. It may be half written.
func isCopy(file, original io.ReaderAt) bool {
	content, release, err := codec.Decompress(io.NewSectionReader(file, 0, math.MaxInt64))
	if err != nil {
		return errors.Is(err, io.ErrUnexpectedEOF)
	}
	defer release()
	ours, theirs := make([]byte, copyBytes), make([]byte, copyBytes)
	for offset := int64(0); ; offset += copyBytes {
		n, readErr := io.ReadFull(content, ours)
		if _, err := original.ReadAt(theirs[:n], offset); err != nil || !bytes.Equal(ours[:n], theirs[:n]) {
			return false
		}
		if readErr != nil {
			return errors.Is(readErr, io.EOF) || errors.Is(readErr, io.ErrUnexpectedEOF)
		}
	}
}

// isLineEnd reports whether a file has CR or LF at an offset.
func isLineEnd(file io.ReaderAt, offset int64) bool {
	var b [1]byte
	_, err := file.ReadAt(b[:], offset)
	return err == nil && (b[0] == '\n' || b[0] == '\r')
}
