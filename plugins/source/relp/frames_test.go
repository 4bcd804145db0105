package relp

import (
	"bufio"
	"strings"
	"testing"
	"testing/iotest"
)

func FuzzFrames(f *testing.F) {
	for _, seed := range []string{
		"1 open 5 a=b\nc\n2 syslog 1 a\n3 close 0\n", "1 syslog 0 \n", "1 syslog 20 01234567890123456789\n", "1 syslog 999999999 a", "1234567890 a 0\n", "1 a 1\nb\n", "\x16\x03",
	} {
		f.Add(seed)
	}
	limit := frameLimit{bytes: 10}
	f.Fuzz(func(t *testing.T, sent string) {
		input := bufio.NewReader(iotest.OneByteReader(strings.NewReader(sent)))
		for {
			got, err := readFrame(input, limit)
			if err != nil {
				return
			}
			data := string(got.record.Data)
			if len(data) > limit.bytes || !strings.Contains(sent, data) {
				t.Fatalf("the data is %q", data)
			}
			written := string(appendFrame(nil, got.number, got.command, data))
			again, err := readFrame(bufio.NewReader(strings.NewReader(written)), limit)
			if err != nil || again.number != got.number || again.command != got.command || string(again.record.Data) != data {
				t.Fatalf("%q is read as %v, %v", written, again, err)
			}
		}
	})
}
