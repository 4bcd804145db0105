package beats

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/numastash/numastash/pkg/codec"
)

func number(n int) string { return string([]byte{0, 0, byte(n >> 8), byte(n)}) }

func opening(count int) string { return "2W" + number(count) }

func frame(sequence int, text string) string {
	return "2J" + number(sequence) + number(len(text)) + text
}

func packed(frames string) string {
	var out bytes.Buffer
	w := zlib.NewWriter(&out)
	_, _ = w.Write([]byte(frames))
	_ = w.Close()
	return "2C" + number(out.Len()) + out.String()
}

// transcript lists the events, each window's acknowledgement, and the error.
func transcript(input string, byteByByte bool) (lines []string) {
	reader := iotest.DataErrReader(strings.NewReader(input))
	if byteByByte {
		reader = iotest.OneByteReader(reader)
	}
	frames := newFrameReader(reader, limits{10, 100, "F", "U"}, func(r codec.Record) error {
		lines = append(lines, string(r.Data)+r.Failure)
		return nil
	})
	for {
		err := frames.startWindow()
		if err == nil {
			err = frames.readWindow()
			lines = append(lines, fmt.Sprint("ack ", frames.sequence))
		}
		if err != nil {
			return append(lines, err.Error())
		}
	}
}

var frameCases = map[string]string{
	opening(0): "ack 0|EOF",
	opening(1) + frame(7, "a") + opening(1) + frame(8, "b"):                            "a|ack 7|b|ack 8|EOF",
	opening(3) + packed(frame(1, "a")) + frame(2, "b") + packed(frame(3, "c")):         "a|b|c|ack 3|EOF",
	opening(2) + packed(frame(1, "0123456789ab")+frame(2, "b")):                        "0123456789_sourcefailure|b|ack 2|EOF",
	opening(2) + frame(1, "a") + frame(2, "half")[:12]:                                 "a|ack 1|unexpected EOF",
	opening(1) + packed(frame(1, "a")+frame(2, "b")):                                   "a|ack 1|a frame of type 'J' is out of place",
	opening(1) + packed(packed(frame(1, "a"))):                                         "ack 0|a frame of type 'C' is out of place",
	opening(1) + packed(frame(1, strings.Repeat("x", 900))):                            "ack 0|a batch unpacks to more than the limit of 100 bytes (U)",
	opening(1) + packed(frame(1, strings.Repeat("x", 90))):                             "xxxxxxxxxx_sourcefailure|ack 1|EOF",
	opening(1) + "2C" + number(2) + "no" + opening(1) + packed(frame(1, "never read")): "ack 0|zlib: invalid header",
	frame(1, "a"):      "a frame of type 'J' stands outside any window",
	"1W" + number(1):   "the sender speaks version 1 of Lumberjack, and only version 2 is read",
	"\x16\x03\x01 ...": "the sender speaks TLS, which needs TLS_CERT_FILE",
	"POST /_bulk":      "the sender does not speak Lumberjack: a Beat needs output.logstash",
}

func TestFrames(t *testing.T) {
	for input, want := range frameCases {
		if got := strings.Join(transcript(input, false), "|"); got != want {
			t.Errorf("%q gives %s, want %s", input, got, want)
		}
	}
}

// How the bytes arrive changes no event and no acknowledgement.
func FuzzFrames(f *testing.F) {
	for input := range frameCases {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		whole, split := transcript(input, false), transcript(input, true)
		if strings.Join(whole, "|") != strings.Join(split, "|") {
			t.Errorf("%q at once, but %q byte by byte", whole, split)
		}
	})
}
