package rocketmq

import (
	"bytes"
	"compress/zlib"
	"io"
	"reflect"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

func TestRoute(t *testing.T) {
	route, err := parseRoute([]byte(`{"brokerDatas":[{"brokerAddrs":{0:"[::1]:1",1:"h:2"},"brokerName":"b"},{"brokerAddrs":{1:"h:3"},"brokerName":"a"}],"filterServerTable":{},` +
		`"queueDatas":[{"brokerName":"b","perm":6,"readQueueNums":2,"writeQueueNums":1},{"brokerName":"a","perm":6,"readQueueNums":1,"writeQueueNums":1}]}`))
	want := &Route{Readable: []Queue{{"a", 0}, {"b", 0}, {"b", 1}}, Writable: []Queue{{"b", 0}}, masters: map[string]string{"a": "", "b": "[::1]:1"}}
	if !reflect.DeepEqual(route, want) {
		t.Error(route, err)
	}
}

func TestCompression(t *testing.T) {
	var packed bytes.Buffer
	withZstd, _ := zstd.NewWriter(&packed)
	for flags, writer := range map[uint32]io.WriteCloser{1: zlib.NewWriter(&packed), 0x101: lz4.NewWriter(&packed), 0x201: withZstd, 0x301: zlib.NewWriter(&packed)} {
		packed.Reset()
		_, _ = writer.Write([]byte("hello"))
		_ = writer.Close()
		m := Message{flags: flags, body: packed.Bytes()}
		body, err := m.Body(5)
		if _, tooLarge := m.Body(4); string(body) != "hello" || tooLarge == nil {
			t.Errorf("%x: %q %v %v", flags, body, err, tooLarge)
		}
	}
}

func TestDamagedInnerBatch(t *testing.T) {
	whole, _ := Encode([]byte("hello"), "", "")
	for size := 1; size < len(whole); size++ {
		batch := Message{flags: innerBatch, body: slices.Concat(whole, whole[:size])}
		messages := batch.unwrap()
		if _, err := messages[0].Body(100); len(messages) != 1 || err == nil {
			t.Errorf("cut at %d: %d messages, %v", size, len(messages), err)
		}
	}
}

func FuzzAnswers(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x06\x00\x00\x00\x02{}"))
	f.Add([]byte("\x00\x00\x00\x00"))
	f.Add(append([]byte("\x00\x00\x00\x5b\xda\xa3\x20\xa7"), make([]byte, 83)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = readCommand(bytes.NewReader(data))
		const smallest = 22 // in an inner batch
		if messages, _ := parseMessages(data); len(messages)*smallest > len(data) {
			t.Errorf("%d messages in %d bytes", len(messages), len(data))
		}
	})
}
