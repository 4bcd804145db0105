package codec_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
)

func TestEncode(t *testing.T) {
	for _, c := range []struct{ codec, format, in, want string }{
		{"json", "", `{"b": 1.10, "a": 1}`, `{"b": 1.10, "a": 1}` + "\n"},
		{"json", "", "{\n\"a\": 1}\n", `{"a":1}` + "\n"},
		{"json", "", "a\nb", `{"message":"a\nb"}` + "\n"},
		{"json", "", "\xff", `{"message":"\\xFF","tags":["_charsetfailure"]}` + "\n"},
		{"line", "", `{"message":"a b"}`, "a b\n"},
		{"line", "", `{"other": 1}`, `{"other": 1}` + "\n"},
		{"line", "%{a}!", `{"a":1}`, "1!\n"},
		{"raw", "", "\xff\n\x00", "\xff\n\x00"},
	} {
		format, _ := event.ParseTemplate(c.format)
		encoding, e := codec.Encoding{Codec: c.codec, Format: format}, event.New(event.DefaultLimits)
		_ = e.Reset(&event.Message{Payload: []byte(c.in)})
		if got := string(encoding.Append(nil, e)); got != c.want || encoding.Check() != nil {
			t.Errorf("%s writes %q as %q", c.codec, c.in, got)
		}
		if encoding.Codec = "json"; (encoding.Check() != nil) != (c.format != "") {
			t.Errorf("json with the format %q gives %v", c.format, encoding.Check())
		}
	}
}
