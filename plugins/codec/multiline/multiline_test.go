package multiline_test

import (
	"testing"

	"github.com/numastash/numastash/test/testkit/codectest"
)

func TestMultiline(t *testing.T) {
	for _, c := range [][3]string{
		{`MULTILINE_PATTERN=^\s`, "a\r\n b\r\n c\r\nd", "a\n b\n c d"},
		{`MULTILINE_PATTERN=^\s`, "a\r b\r c\rd\r", "a\n b\n c d"},
		{`MULTILINE_PATTERN=^\[%{INT}\] MULTILINE_NEGATE=true`, "before\n[1] a\n\nat b\n\n[2] c\n\n", "before [1] a\n\nat b [2] c"},
		{`MULTILINE_PATTERN=\\$ MULTILINE_WHAT=next`, "a\\\nb\nc\nd\\", "a\\\nb c d\\"},
		{`MULTILINE_PATTERN=;$ MULTILINE_WHAT=next MULTILINE_NEGATE=true`, "\na\nb;\nc;\n", "a\nb; c;"},
		{`MULTILINE_PATTERN=^\s`, "a\n 123456789\n 123456789\n 1\nb", "a\n 123456789_multilinefailure  123456789\n 1 b"},
	} {
		decoder := codectest.Configured(t, "CODEC=multiline "+c[0])
		decoder.MaxRecordBytes = 20
		if got := codectest.Records(decoder, c[1], true); got != c[2] {
			t.Errorf("%s %q gives %q, want %q", c[0], c[1], got, c[2])
		}
	}
}
