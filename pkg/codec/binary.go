package codec

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
)

// ZipFile is what [FileType] calls a zip archive.
const ZipFile = "a zip file"

// What files that are not text start with.
var signatures = []struct{ magic, format string }{
	{"PK\x03\x04", ZipFile},
	{"\x1f\x8b", "a gzip file"},
	{"\x28\xb5\x2f\xfd", "a zstd file"},
	{"\xfd7zXZ\x00", "an xz file"},
	{"7z\xbc\xaf\x27\x1c", "a 7z file"},
	{"Rar!\x1a\x07", "a RAR file"},
	{"\x1f\x9d", "a file of Unix compress"},
	{"LZIP\x01", "an lzip file"},
	{"\x89LZO\x00", "an LZO file"},
	{"\xff\x06\x00\x00sNaPpY", "a Snappy file"},
	{"\x82SNAPPY\x00", "a Snappy file"},
	{"PAR1\x15", "a Parquet file"},
	{"Obj\x01", "an Avro file"},
	{"ARROW1\x00", "an Arrow file"},
	{"SQLite format 3\x00", "an SQLite database"},
	{"\xd0\xcf\x11\xe0", "an xls file, or a workbook with a password"},
	{"ElfFile\x00", "a Windows event log"},
	{"LPKSHHRH", "a systemd journal"},
	{"%PDF-1.", "a PDF file"},
	{"\x89PNG", "a PNG image"},
	{"\xff\xd8\xff", "a JPEG image"},
}

// So much of an input tells whether it is text.
const headBytes = 512

// FileType names a format that is not text by an input's first bytes, or returns nothing.
func FileType(head []byte) string {
	for _, s := range signatures {
		if bytes.HasPrefix(head, []byte(s.magic)) {
			return s.format
		}
	}
	const tarMagicAt = 257
	if len(head) > tarMagicAt && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")) && bytes.IndexByte(head[:tarMagicAt], 0) >= 0 {
		return "a tar file"
	}
	return ""
}

// Letters with a NUL after each.
var wideText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[ -~]\x00){3}`) })

// isOddControl leaves out NUL, and those that logs and separators use.
func isOddControl(c byte) bool {
	return 0x02 <= c && c <= 0x06 || 0x0e <= c && c <= 0x1a
}

// requireText refuses an input that would only give noise. It waits for no more than a line that looks like text.
func (w *Window) requireText() error {
	end, isOdd := 0, false
	for ; end < headBytes && w.Has(end) && (isOdd || w.Data[end] != '\n'); end++ {
		isOdd = isOdd || isOddControl(w.Data[end])
	}
	head := w.Data[:end]
	switch format := FileType(head); {
	case format != "":
		return fmt.Errorf("this is %s, not text; the codec raw passes on any bytes", format)
	case bytes.IndexByte(head, 0) < 0:
		return nil
	case wideText().Match(head):
		return errors.New("this looks like UTF-16 without a byte order mark: set CHARSET to UTF-16LE or UTF-16BE")
	case slices.ContainsFunc(head, isOddControl):
		return errors.New("this is binary data, not text; the codec raw passes on any bytes")
	default:
		return nil
	}
}

// skipHole passes over the NULs that a file gets where it was truncated under its writer, or where a crash lost a write.
func (w *Window) skipHole() {
	for w.hasHoles && w.Has(0) && w.Data[0] == 0 {
		w.Take(len(w.Data) - len(bytes.TrimLeft(w.Data, "\x00")))
	}
}

// HasRecord reports whether anything follows the hole that may be next.
func (w *Window) HasRecord() bool {
	if len(w.Data) == 0 || w.Data[0] == 0 {
		w.skipHole()
	}
	return w.Has(0)
}
