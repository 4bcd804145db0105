package testserver

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
)

// The codes of RocketMQ's requests.
const (
	rocketPull         = 11
	rocketQueryOffset  = 14
	rocketUpdateOffset = 15
	rocketCreateTopic  = 17
	rocketRuntimeInfo  = 28
	rocketMaxOffset    = 30
	rocketMinOffset    = 31
	rocketRoute        = 105
	rocketSendBatch    = 320
	rocketCreateUser   = 3001
	rocketCreateACL    = 3006
)

// rocketFrame is a request or an answer of the remoting protocol.
type rocketFrame struct {
	Code     int               `json:"code"`
	Language string            `json:"language"`
	Version  int               `json:"version"`
	Opaque   int               `json:"opaque"`
	Flag     int               `json:"flag"`
	Remark   string            `json:"remark,omitempty"`
	Fields   map[string]string `json:"extFields,omitempty"`
	body     []byte
}

func readRocketFrame(r io.Reader) (f rocketFrame, err error) {
	var lengths struct{ Frame, Header uint32 }
	if err := binary.Read(r, binary.BigEndian, &lengths); err != nil {
		return f, err
	}
	if lengths.Frame > 16<<20 {
		return f, errors.New("the frame is too large")
	}
	frame := make([]byte, lengths.Frame-4)
	if _, err := io.ReadFull(r, frame); err != nil {
		return f, err
	}
	f.body = frame[lengths.Header:]
	err = json.Unmarshal(frame[:lengths.Header], &f)
	return f, err
}

func (f *rocketFrame) writeTo(w io.Writer) error {
	header, _ := json.Marshal(f) // texts and numbers always encode
	_, err := w.Write(pack(uint32(4+len(header)+len(f.body)), uint32(len(header)), header, f.body))
	return err
}

func pack(values ...any) (packed []byte) {
	for _, value := range values {
		packed, _ = binary.Append(packed, binary.BigEndian, value)
	}
	return packed
}

func (f *rocketFrame) number(name string) int {
	n, _ := strconv.Atoi(f.Fields[name])
	return n
}

func (f *rocketFrame) signature() string {
	mac := hmac.New(sha1.New, []byte(RocketKey))
	for _, name := range slices.Sorted(maps.Keys(f.Fields)) {
		if name != "Signature" {
			mac.Write([]byte(f.Fields[name]))
		}
	}
	mac.Write(f.body)
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
