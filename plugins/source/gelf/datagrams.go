package gelf

import (
	"bytes"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
)

// datagramReader makes messages of datagrams. It keeps its decompressors, which cost more to make than to use.
type datagramReader struct {
	chunks   *assembler
	limit    codec.Window
	packed   bytes.Reader
	unpacked bytes.Buffer
	gzip     gzip.Reader
	zlib     io.ReadCloser
}

func newDatagramReader(decoder codec.Decoder, maxUnfinishedBytes int, countLost func(count int, what string)) *datagramReader {
	return &datagramReader{chunks: newAssembler(maxUnfinishedBytes, countLost), limit: *decoder.NewWindow(nil)}
}

// read returns the zero record unless the datagram ends a message.
func (r *datagramReader) read(sender string, datagram []byte) codec.Record {
	message := datagram
	var err error
	if bytes.HasPrefix(datagram, []byte(chunkMagic)) {
		message, err = r.chunks.add(sender, datagram)
	}
	if err == nil {
		message, err = r.unpack(message)
	}
	switch {
	case err != nil:
		return codec.Record{Data: message, Failure: event.SourceFailure, Err: err}
	case len(message) > r.limit.Limit:
		return r.limit.TooLong(message)
	default:
		return codec.Record{Data: bytes.TrimRight(message, "\x00"), Form: codec.JSON} // some end it as over TCP
	}
}

// unpack stops one byte past the limit.
func (r *datagramReader) unpack(message []byte) (_ []byte, err error) {
	var content io.Reader
	r.packed.Reset(message)
	switch resetter, isUsed := r.zlib.(zlib.Resetter); {
	case bytes.HasPrefix(message, []byte("\x1f\x8b")):
		content, err = &r.gzip, r.gzip.Reset(&r.packed)
	case !isZlib(message):
		return message, nil
	case isUsed:
		content, err = r.zlib, resetter.Reset(&r.packed, nil)
	default:
		r.zlib, err = zlib.NewReader(&r.packed)
		content = r.zlib
	}
	r.unpacked.Reset()
	if err == nil {
		_, err = r.unpacked.ReadFrom(io.LimitReader(content, int64(r.limit.Limit)+1))
	}
	if err != nil {
		err = fmt.Errorf("a compressed message is damaged: %w", err)
	}
	return bytes.Clone(r.unpacked.Bytes()), err
}

// isZlib checks the method and the checksum that the first two bytes hold.
func isZlib(message []byte) bool {
	return len(message) >= 2 && message[0]&0x8f == 8 && (int(message[0])<<8|int(message[1]))%31 == 0
}
