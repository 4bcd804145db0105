package codec

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// zstd's own tool asks for a flag beyond this.
const maxZstdWindow = 128 << 20

// compressionOf recognises a compression by its first bytes. The codecs that do not read text get only gzip and zstd
// unpacked: a workbook is a zip file, and raw is the way to pass one on.
func (d *Decoder) compressionOf(input *bufio.Reader) string {
	switch {
	case d.FrameLimit != "":
		return ""
	case startsWith(input, "\x1f\x8b"):
		return "gzip"
	case startsWith(input, "\x28\xb5\x2f\xfd"), startsWith(input, "\x50\x2a\x4d\x18"): // the second is pzstd's
		return "zstd"
	case !d.isText():
		return ""
	case startsWith(input, "PK\x03\x04"):
		return "zip"
	case startsWith(input, "\x04\x22\x4d\x18"):
		return "lz4"
	case isBzip2(input):
		return "bzip2"
	default:
		return ""
	}
}

// isBzip2 looks past the block size, since the first three bytes could be a text's.
func isBzip2(input *bufio.Reader) bool {
	if !startsWith(input, "BZh") {
		return false
	}
	head, _ := input.Peek(len("BZh9"))
	return startsWith(input, string(head)+"1AY&SY") || startsWith(input, string(head)+"\x17rE8P\x90") // a block, or the end
}

// decompress reads every member or frame.
func (d *Decoder) decompress(input *bufio.Reader) (content *bufio.Reader, release func(), err error) {
	var unpacked io.Reader
	format, release := d.compressionOf(input), func() {}
	switch format {
	case "":
		return input, release, nil
	case "gzip":
		unpacked, err = gzip.NewReader(input)
	case "zstd":
		var frames *zstd.Decoder
		frames, err = zstd.NewReader(input, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		unpacked, release = frames, frames.Close
	case "zip":
		unpacked, err = openZip(input, d.MaxRecordBytes)
	case "lz4":
		unpacked = lz4.NewReader(input)
	case "bzip2":
		unpacked = bzip2.NewReader(input)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", format, err)
	}
	return bufio.NewReaderSize(&ending{input: &named{unpacked, format}}, readBytes), release, nil
}

// Decompress returns the content of a compressed input, and any other input or a zip file as it is.
func Decompress(input io.Reader) (content *bufio.Reader, release func(), err error) {
	d, raw := Decoder{}, bufio.NewReader(input)
	if d.compressionOf(raw) == "zip" {
		return raw, func() {}, nil
	}
	return d.decompress(raw)
}

// named puts a format's name on its errors, which say no more than "unexpected EOF".
type named struct {
	input  io.Reader
	format string
}

func (r *named) Read(p []byte) (int, error) {
	n, err := r.input.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // only EOF itself is a clean end
		err = fmt.Errorf("%s: %w", r.format, err)
	}
	return n, err
}

// startsWith waits for no more bytes than it needs, so that a short line on a pipe is not held back.
func startsWith(input *bufio.Reader, magic string) bool {
	for n := 1; n <= len(magic); n++ {
		if head, _ := input.Peek(n); string(head) != magic[:n] {
			return false
		}
	}
	return true
}

// openZip reads the one file in an archive. That is held in memory, since its directory comes last.
func openZip(input io.Reader, limit int) (io.Reader, error) {
	packed, err := (&Window{input: input, Limit: limit, firstChunk: firstChunkBytes}).All()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(archive.File, func(file *zip.File) bool {
		return file.FileInfo().IsDir() || strings.HasPrefix(file.Name, "__MACOSX/")
	})
	const isEncrypted = 1
	switch {
	case slices.ContainsFunc(files, func(file *zip.File) bool { return file.Name == "xl/workbook.xml" }):
		return nil, errors.New("this is a workbook, which needs CODEC=xlsx")
	case len(files) != 1:
		return nil, fmt.Errorf("the archive holds %d files, and only one with a single file is read", len(files))
	case files[0].Flags&isEncrypted != 0:
		return nil, errors.New("the archive has a password")
	default:
		return files[0].Open()
	}
}
