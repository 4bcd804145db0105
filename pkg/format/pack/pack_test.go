package pack

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
)

var events = []event.Message{
	{
		Payload: []byte(`{"a":1}`), EventTime: time.Unix(300, 5).UTC(), ID: event.IDFromBytes([]byte("0123456789abcdef")), Metadata: []byte(`{"b":2}`),
		Keys: []string{"k", ""}, SourceTags: []string{"t"}, Headers: map[string]string{"h": "v"}, Foreign: map[string]map[string][]byte{"g": {"x": []byte("y")}},
	},
	{Payload: []byte("\xff\n"), EventTime: time.Unix(-1, 0).UTC()},
}

// Packs lie in buffers while their pipeline is upgraded, so this must always decode.
const version1 = "numastash pack 1\n\x02" +
	"\x07{\"a\":1}\xac\x02\x05\x100123456789abcdef\x07{\"b\":2}\x02\x01k\x00\x01\x01t\x01\x01h\x01v\x01\x01g\x01\x01x\x01y" +
	"\x02\xff\n\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\x00\x00\x00\x00\x00\x00\x00"

func encode(events []event.Message) []byte {
	var each []*event.Message
	for i := range events {
		each = append(each, &events[i])
	}
	return Encode(each)
}

func TestVersion1(t *testing.T) {
	if got := encode(events); string(got) != version1 {
		t.Errorf("encoded as %q", got)
	}
	if got, err := Decode([]byte(version1)); err != nil || !reflect.DeepEqual(got, events) {
		t.Errorf("decoded as %+v, with the error %v", got, err)
	}
}

func TestWhatIsNoWholePackIsRefused(t *testing.T) {
	for data, want := range map[string]string{
		"":                          "same version",
		"numastash pack 2\n":        "same version",
		version1[:len(version1)-1]:  "longer or shorter",
		version1 + "x":              "longer or shorter",
		header + "\xff\xff\xff\x7f": "longer or shorter",
	} {
		if got, err := Decode([]byte(data)); got != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v and the error %v, want %q", data, got, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(version1))
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := Decode(data)
		if err != nil {
			return
		}
		if second, err := Decode(encode(first)); err != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%+v comes back as %+v, with the error %v", first, second, err)
		}
	})
}
