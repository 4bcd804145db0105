package codecs_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/test/testkit/codectest"
)

// Wherever a reply breaks off, resuming gives exactly the records that were still to come.
func TestResumeAfterAnyByte(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, "one\ntwo\nthree")
	_ = w.Close()
	for _, c := range [][2]string{
		{"line", "\uFEFFone\r\n\n\x1f\x8b is no gzip here\n" + strings.Repeat("x", 60) + "\nlast"},
		{"line", packed.String() + packed.String()},
		{"line", "\xff\xfea\x00\n\x00b\x00"},
		{"line", "\x00\x00one\n\x00\x00two"},
		{"csv", codectest.Gzipped("Title\nid;note\n" + strings.Repeat("1;a\n", 30))},
		{"csv CSV_COLUMNS=[a,b] CSV_SEPARATOR=\\t", "2\t\"open\n3\tx\n4\t12\"\n5\t\"a\\\"b\"\n"},
		{"plain", "one\ntwo"},
		{"csv", "Title\nid;note\r\n1;\"up\ndown\"\r\n\n2;ok"},
		{"csv CSV_SEPARATOR=, CSV_COLUMNS=[a,b]", "1,\"up\ndown\"\r\n2,\"x\"y\n3,ok"},
		{`multiline MULTILINE_PATTERN=^\s`, "a\n b\nc\n d\n e\nf"},
		{"json", "{\"a\":1}\nnot JSON\n12\n{\n \"b\": [1,\n 2]\n}{\"c\":3}\n{\"cut\":\n{\"d\":4}"},
		{"json", "[{\"a\":1},\n 23, \"x\", [4]]\n{\"b\":2}"},
	} {
		decoder, input := codectest.Configured(t, "CODEC="+c[0]), c[1]
		decoder.MaxRecordBytes = 50
		var records []string
		var at codec.Position
		collect := func(r codec.Record) error {
			records, at = append(records, r.Failure+string(r.Data)), r.After
			return nil
		}
		if err := decoder.Decode(strings.NewReader(input), collect); err != nil {
			t.Fatal(err)
		}
		want, end := records, at
		for cut := range len(input) {
			records, at = nil, codec.Position{}
			broken := io.MultiReader(strings.NewReader(input[:cut]), iotest.ErrReader(&codec.Interrupted{Err: errors.New("cut")}))
			first := decoder.Decode(broken, collect)
			second := decoder.Resume(codec.Stream{Reader: strings.NewReader(input[at.Restart:]), From: at}, collect)
			if first == nil || second != nil || !slices.Equal(records, want) || at.Damaged != end.Damaged {
				t.Errorf("%q cut at %d gives %q with %v and %v, want %q", input, cut, records, first, second, want)
			}
		}
	}
}
