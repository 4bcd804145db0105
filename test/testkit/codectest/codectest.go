// Package codectest holds what the tests of several codecs share.
package codectest

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/nodetest"
)

// LocalLines is the input of --local, which no user names.
const LocalLines = "lines"

// NewDecoder makes a codec with its defaults. A limit of 0 is the default one.
func NewDecoder(name string, limit int) codec.Decoder {
	if limit == 0 {
		limit = 64 << 20
	}
	decoder, err := nodetest.NewDecoder(map[string]string{"CODEC": name})
	if name == LocalLines {
		decoder.Format = codec.Lines(codec.Payload)
	} else if err != nil {
		panic(err)
	}
	decoder.MaxRecordBytes = limit
	return decoder
}

var marks = map[string]string{codec.JSONParseFailure: "bad:", event.SourceFailure: "long:", event.CharsetFailure: "charset:"}

// Transcript lists the records, each after its failure's mark, then what was cut short and the error.
func Transcript(d codec.Decoder, input io.Reader) (lines []string) {
	var records []codec.Record
	err := d.Decode(input, func(r codec.Record) error {
		records = append(records, r)
		return nil
	})
	for _, r := range records { // only now, since a record's bytes must never change
		lines = append(lines, marks[r.Failure]+string(r.Data))
	}
	if cut, ok := errors.AsType[*codec.CutShort](err); ok && len(cut.Rest) > 0 {
		lines = append(lines, "cut:"+string(cut.Rest))
	}
	if err != nil {
		lines = append(lines, "error:"+err.Error())
	}
	return lines
}

// Decode fails unless the transcript is the same however the reader splits the input.
func Decode(t *testing.T, d codec.Decoder, input string) []string {
	t.Helper()
	whole := Transcript(d, strings.NewReader(input))
	for _, split := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
		if got := Transcript(d, split(strings.NewReader(input))); !slices.Equal(got, whole) {
			t.Fatalf("%.200q gives\n%.200q when split, but\n%.200q when whole", input, got, whole)
		}
	}
	return whole
}

// Gzipped compresses a text.
func Gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	w.Name = "name"
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

// Zipped takes names and contents in turn.
func Zipped(files ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		content, _ := w.Create(file[0])
		_, _ = io.WriteString(content, file[1])
	}
	_ = w.Close()
	return out.String()
}

// ReaderFunc is a function as a reader.
type ReaderFunc func([]byte) (int, error)

func (f ReaderFunc) Read(p []byte) (int, error) { return f(p) }

// Configured makes a decoder from settings such as "CODEC=csv CSV_HEADER_ROW=2"; a ~ is a space.
func Configured(t testing.TB, settings string) codec.Decoder {
	t.Helper()
	variables := map[string]string{}
	for setting := range strings.FieldsSeq(settings) {
		name, value, _ := strings.Cut(setting, "=")
		variables[name] = strings.ReplaceAll(value, "~", " ")
	}
	decoder, err := nodetest.NewDecoder(variables)
	if err != nil {
		t.Fatal(err)
	}
	decoder.MaxRecordBytes = 1 << 20
	return decoder
}

// Records gives each with its failure tag, and then the error.
func Records(d codec.Decoder, input string, byteByByte bool) string {
	var lines []string
	reader := iotest.DataErrReader(strings.NewReader(input))
	if byteByByte {
		reader = iotest.OneByteReader(reader)
	}
	if err := d.Decode(reader, func(r codec.Record) error {
		lines = append(lines, string(r.Data)+r.Failure)
		return nil
	}); err != nil {
		lines = append(lines, "error: "+err.Error())
	}
	return strings.Join(lines, " ")
}
