package syslog

import (
	"bytes"
	"io"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/numastash/numastash/pkg/codec"
)

// The frames do not depend on how the network has cut the bytes, and none is over the limit.
func FuzzFraming(f *testing.F) {
	f.Add([]byte("<1>a\r\n6 <1>b\nc99 <1>d\x00<1>e"))
	f.Add([]byte("12 apples\n0 <\n999999999999 <"))
	f.Fuzz(func(t *testing.T, sent []byte) {
		const limit = 40
		frames := func(input io.Reader) (all []string) {
			for w := (codec.Decoder{MaxRecordBytes: limit}).NewWindow(input); w.Has(0); {
				frame := nextFrame(w)
				if len(frame.Data) > limit {
					t.Fatalf("a frame has %d bytes", len(frame.Data))
				}
				if frame.Failure != "" {
					frame.Data = []byte(frame.Failure)
				}
				all = append(all, string(frame.Data))
			}
			return all
		}
		if whole, cut := frames(bytes.NewReader(sent)), frames(iotest.OneByteReader(bytes.NewReader(sent))); !slices.Equal(whole, cut) {
			t.Fatalf("%q, but byte by byte %q", whole, cut)
		}
	})
}
