package gelf

import (
	"fmt"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/test/testkit/codectest"
)

const testUnfinishedBytes = 1000

func chunk(id rune, index, count byte, text string) string {
	return chunkMagic + "1234567" + string([]byte{byte(id), index, count}) + text
}

// transcript takes datagrams with | between them. The word second stands for one that passes.
func transcript(t *testing.T, datagrams string) (lines []string) {
	countLost := func(count int, _ string) { lines = append(lines, fmt.Sprint("lost ", count)) }
	reader := newDatagramReader(codec.Decoder{MaxRecordBytes: 40}, testUnfinishedBytes, countLost)
	for datagram := range strings.SplitSeq(datagrams, "|") {
		if datagram == "second" {
			reader.chunks.tick()
		} else if record := reader.read("sender", []byte(datagram)); record.Failure != "" {
			lines = append(lines, record.Failure)
		} else if len(record.Data) > 0 {
			lines = append(lines, string(record.Data))
		}
		if held := reader.chunks.young.bytes + reader.chunks.old.bytes; held > testUnfinishedBytes || held < 0 {
			t.Fatalf("it holds %d bytes", held)
		}
	}
	lines = append(lines, "end")
	reader.chunks.dropAll()
	return lines
}

var datagramCases = []struct {
	sent []string
	want string
}{
	{[]string{chunk('a', 1, 2, "b"), chunk('x', 0, 1, "x"), chunk('a', 1, 2, "b"), chunk('a', 0, 2, "a")}, "x|ab|end"},
	{[]string{chunk('a', 0, 2, ""), chunk('a', 0, 2, ""), chunk('a', 1, 2, "b")}, "b|end"},
	{[]string{strings.Repeat("second|", 5) + chunk('a', 0, 2, "a"), strings.Repeat("second|", 6) + chunk('a', 1, 2, "b")}, "ab|end"},
	{[]string{chunk('a', 0, 2, "a"), strings.Repeat("second|", 12) + "x"}, "lost 1|x|end"},
	{[]string{chunk('a', 0, 2, "a"), chunk('b', 0, 2, "a"), chunk('c', 0, 2, "a"), chunk('d', 0, 2, "a"), chunk('d', 1, 2, "b")}, "lost 2|ab|end|lost 1"},
	{[]string{chunk('a', 0, 2, "a"), chunk('a', 2, 3, "c"), chunk('b', 0, 0, ""), chunkMagic}, "_sourcefailure|_sourcefailure|_sourcefailure|end|lost 1"},
	{[]string{codectest.Gzipped(strings.Repeat("x", 41)), codectest.Gzipped("a")[:20], "x\x9cbad", codectest.Gzipped("ok")}, "_sourcefailure|_sourcefailure|_sourcefailure|ok|end"},
}

func TestDatagrams(t *testing.T) {
	for _, c := range datagramCases {
		if got := strings.Join(transcript(t, strings.Join(c.sent, "|")), "|"); got != c.want {
			t.Errorf("%q gives %s, want %s", c.sent, got, c.want)
		}
	}
}

func FuzzDatagrams(f *testing.F) {
	for _, c := range datagramCases {
		f.Add(strings.Join(c.sent, "|"))
	}
	f.Fuzz(func(t *testing.T, datagrams string) {
		for _, line := range transcript(t, datagrams) {
			if len(line) > 40 {
				t.Errorf("%q is past the limit", line)
			}
		}
	})
}
