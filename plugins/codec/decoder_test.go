package codecs_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/test/testkit/codectest"
)

func zstdFrame(text string) string {
	w, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	return string(w.EncodeAll([]byte(text), nil))
}

func lz4Frame(text string) string {
	var out bytes.Buffer
	w := lz4.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestAMessageThatIsNoTextGoesOnWithItsFailure(t *testing.T) {
	for _, payload := range []string{"\x00\x00\x00\x00\x07\x02a\x00", codectest.Zipped("a", "a", "b", "b")} {
		if got := codectest.Transcript(codectest.NewDecoder("line", 0), bytes.NewReader([]byte(payload))); len(got) != 2 || got[0] != "cut:"+payload {
			t.Errorf("%q gives %q", payload, got)
		}
	}
}

type want = []string

func TestDecode(t *testing.T) {
	long, hole := strings.Repeat("x", 70_000), strings.Repeat("\x00", 200_000)
	notText := func(format string) want {
		return want{"error:this is " + format + ", not text; the codec raw passes on any bytes"}
	}
	for _, c := range []struct {
		name, codec, charset, in string
		limit                    int
		want                     want
	}{
		{name: "nothing", codec: "line"},
		{name: "line ends", codec: "line", in: "a\r\n\r\n\n b \nc\rd\n\xff", want: want{"a", " b ", "c\rd", "\xff"}},
		{name: "a long line", codec: "line", in: "a\n" + long + "\nb\n", want: want{"a", long, "b"}},
		{name: "the limit", codec: "line", limit: 3, in: "abc\r\nabcd\n" + long + "\nb\nlast", want: want{"abc", "long:abc", "long:xxx", "b", "long:las"}},
		{name: "a BOM", codec: "line", in: "\ufeffid,n\n1,2\n", want: want{"id,n", "1,2"}},
		{name: "a BOM inside gzip", codec: "json", in: codectest.Gzipped("\ufeff{}"), want: want{"{}"}},
		{name: "gzip members", codec: "line", in: codectest.Gzipped("a\nb") + codectest.Gzipped("") + codectest.Gzipped("c\n"), want: want{"a", "bc"}},
		{name: "junk after gzip", codec: "line", in: codectest.Gzipped("a\n") + "not gzip at all", want: want{"a", "error:gzip: gzip: invalid header"}},
		{name: "zstd frames", codec: "line", in: "\x50\x2a\x4d\x18\x01\x00\x00\x00x" + zstdFrame("a\n") + zstdFrame("b\n"), want: want{"a", "b"}},
		{name: "half a magic number", codec: "line", in: "(\xb5", want: want{"(\xb5"}},
		{name: "UTF-16LE by its BOM", codec: "line", charset: "latin1", in: "\xff\xfe\xe9\x00\r\x00\n\x00b\x00", want: want{"é", "b"}},
		{name: "UTF-16BE by its BOM", codec: "json", in: "\xfe\xff\x00[\x001\x00]", want: want{"1"}},
		{name: "UTF-8 by its BOM", codec: "line", charset: "latin1", in: "\ufeffé", want: want{"é"}},
		{name: "windows-1252", codec: "line", charset: "CP1252", in: "\x80\xe9", want: want{"€é"}},
		{name: "EUC-KR", codec: "line", charset: "euc-kr", in: "\xc7\xd1\na\xff\n", want: want{"한", "charset:a\ufffd"}},
		{name: "UTF-8 by name", codec: "line", charset: "utf8", in: "\xff", want: want{"\xff"}},
		{name: "holes", codec: "line", limit: 9, in: hole + "first\nsecond\n\x00\x00a\x00b\n" + hole, want: want{"first", "second", "a\x00b"}},
		{name: "a hole before a header", codec: "csv", in: hole + "a,b\n" + hole + "1,2\n", want: want{`{"a":"1","b":"2"}`}},
		{name: "a NUL that ends a message", codec: "line", in: "up\x00", want: want{"up\x00"}},
		{name: "zip", codec: "line", in: codectest.Zipped("logs/", "", "logs/a.log", "a\nb", "__MACOSX/._a.log", "\x00"), want: want{"a", "b"}},
		{name: "a zip of two", codec: "line", in: codectest.Zipped("a", "a", "b", "b"), want: want{"error:zip: the archive holds 2 files, and only one with a single file is read"}},
		{name: "a cut zip", codec: "json", in: codectest.Zipped("a", "{}")[:50], want: want{"error:zip: zip: not a valid zip file"}},
		{name: "a workbook as CSV", codec: "csv", in: codectest.Zipped("xl/workbook.xml", "", "b", ""), want: want{"error:zip: this is a workbook, which needs CODEC=xlsx"}},
		{name: "a zip as it is", codec: "raw", in: codectest.Zipped("a", "a"), want: want{codectest.Zipped("a", "a")}},
		{name: "bzip2", codec: "line", in: "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x8b\xe0\xbf\xfc\x00\x00\x00\xc1\x00\x00\x10\x30\x00\x20\x00\x21\x98\x19\x81\x61\x77\x24\x53\x85\x09\x08\xbe\x0b\xff\xc0", want: want{"a", "b"}},
		{name: "text that starts as bzip2", codec: "line", in: "BZh\nPAR1", want: want{"BZh", "PAR1"}},
		{name: "lz4", codec: "line", in: lz4Frame("a\n") + lz4Frame("b"), want: want{"a", "b"}},
		{name: "Parquet", codec: "line", in: "PAR1\x15\x04\n", want: notText("a Parquet file")},
		{name: "Parquet in a character set", codec: "line", charset: "latin1", in: "PAR1\x15\x04\n", want: notText("a Parquet file")},
		{name: "xz", codec: "csv", in: "\xfd7zXZ\x00\x00", want: notText("an xz file")},
		{name: "gzip twice", codec: "json", in: codectest.Gzipped(codectest.Gzipped("{}")), want: notText("a gzip file")},
		{name: "tar", codec: "line", in: codectest.Gzipped("a.log" + hole[:252] + "ustar" + hole[:250] + "a\n"), want: notText("a tar file")},
		{name: "other binary data", codec: "plain", in: "\x7fELF\x02\n\x00", want: notText("binary data")},
		{name: "UTF-16 without a BOM", codec: "line", in: "\x00o\x00n\x00e\x00\n", want: want{"error:this looks like UTF-16 without a byte order mark: set CHARSET to UTF-16LE or UTF-16BE"}},
		{name: "plain", codec: "plain", in: "\ufeffa\r\n\nb\n", want: want{"a\r\n\nb\n"}},
		{name: "plain and empty", codec: "plain"},
		{name: "plain at the limit", codec: "plain", limit: 3, in: "abc", want: want{"abc"}},
		{name: "plain over it", codec: "plain", limit: 3, in: codectest.Gzipped(long), want: want{"long:xxx"}},
		{name: "raw", codec: "raw", in: "\ufeff\x00\xff\r\n", want: want{"\ufeff\x00\xff\r\n"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := codectest.NewDecoder(c.codec, c.limit)
			if c.charset != "" {
				if err := d.Charset.UnmarshalText([]byte(c.charset)); err != nil {
					t.Fatal(err)
				}
			}
			if got := codectest.Decode(t, d, c.in); !slices.Equal(got, c.want) {
				t.Errorf("\n got %.100q\nwant %.100q", got, c.want)
			}
		})
	}
	if err := new(codec.Charset).UnmarshalText([]byte("runes")); err == nil {
		t.Error("an unknown character set was accepted")
	}
}

func TestACutArchiveIsAnErrorAndNoHalfRecord(t *testing.T) {
	var lines []string
	for i := range 30 {
		lines = append(lines, fmt.Sprint(1000+i*i*7919))
	}
	text := strings.Join(lines, "\n") + "\n"
	for format, archive := range map[string]string{"gzip": codectest.Gzipped(text), "lz4": lz4Frame(text), "zip": codectest.Zipped("a", text), "zstd": zstdFrame(text)} {
		for end := 4; end < len(archive); end++ {
			for _, name := range []string{"line", "json"} {
				got := codectest.Decode(t, codectest.NewDecoder(name, 0), archive[:end])
				records := slices.DeleteFunc(slices.Clone(got), func(line string) bool { return strings.Contains(line, ":") })
				if len(got) == 0 || !strings.HasPrefix(got[len(got)-1], "error:"+format) || !slices.Equal(records, lines[:len(records)]) {
					t.Fatalf("%s of %s cut at %d gives %q", name, format, end, got)
				}
			}
		}
	}
}

func TestAReaderThatFails(t *testing.T) {
	for _, c := range []struct {
		codec, in string
		want      want
	}{
		{"line", "", nil}, {"line", "a\nb", want{"a", "cut:b"}}, {"plain", "a\nb", want{"cut:a\nb"}},
		{"json", "{}\n12", want{"{}", "cut:12"}}, {"json", "[1,23", want{"1", "cut:23"}}, {"json", `{} {"a"`, want{"{}", `cut:{"a"`}},
	} {
		input := io.MultiReader(strings.NewReader(c.in), iotest.ErrReader(fmt.Errorf("closed: %w", io.EOF)))
		if got := codectest.Transcript(codectest.NewDecoder(c.codec, 0), input); !slices.Equal(got, append(c.want, "error:closed: EOF")) {
			t.Errorf("%s of %q gives %q", c.codec, c.in, got)
		}
	}
}

func TestARecordIsNotHeldBack(t *testing.T) {
	stop := errors.New("stop")
	for _, c := range [][2]string{{"line", "(\n"}, {"json", "1\n"}, {"json", "{\n}"}, {"json", "[\n{}"}, {"json", "text\n"}} {
		waiting := codectest.ReaderFunc(func([]byte) (int, error) {
			t.Errorf("%s waits for more after %q", c[0], c[1])
			return 0, io.EOF
		})
		err := codectest.NewDecoder(c[0], 0).Decode(io.MultiReader(strings.NewReader(c[1]), waiting), func(codec.Record) error { return stop })
		if !errors.Is(err, stop) {
			t.Errorf("yield's error became %v", err)
		}
	}
}

func FuzzLines(f *testing.F) {
	f.Add("a\r\n\nlonger\r\r\nb", uint8(4))
	f.Fuzz(func(t *testing.T, input string, limit uint8) {
		input = "a\n" + input // so that it is neither compressed nor marked
		most := 1 + int(limit)%100
		var want want
		for line := range strings.SplitSeq(input, "\n") {
			if line = strings.TrimSuffix(strings.TrimLeft(line, "\x00"), "\r"); len(line) > most {
				want = append(want, "long:"+line[:most])
			} else if strings.Trim(line, " \t") != "" {
				want = append(want, line)
			}
		}
		if got := codectest.Decode(t, codectest.NewDecoder("line", most), input); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
