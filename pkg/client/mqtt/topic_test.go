package mqtt

import (
	"net/url"
	"strings"
	"testing"
)

func TestMatches(t *testing.T) {
	for pair, want := range map[string]bool{
		"a a": true, "a b": false, "a a/b": false, "a/b a": false, "a/# a": true, "a/# a/b/c": true, "# /": true, "a/# ab": false,
		"a/+ a/": true, "a/+ a": false, "+/+ /a": true, "+ /a": false, "a/+/# a/b": true, "a/+/c a/b/d": false,
	} {
		if filter, topic, _ := strings.Cut(pair, " "); Matches(filter, topic) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}

func FuzzTextStaysInItsLevel(f *testing.F) {
	for _, seed := range []string{"a/b", "+", "#", "$SYS", "%2F", "\x00\xff\u0085\ufffe", "温度"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		level := EscapeLevel(text)
		if back, _ := url.PathUnescape(level); back != text || strings.ContainsAny(level, "/+#") || strings.HasPrefix(level, "$") {
			t.Errorf("%q becomes %q", text, level)
		}
		if err := CheckText(level); err != nil && text != "" && len(text) < 20_000 {
			t.Error(err)
		}
	})
}
