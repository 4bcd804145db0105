package rocketmq

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"

	"github.com/numastash/numastash/pkg/retry"
)

// The codes of requests.
const (
	pullMessages = 11
	queryOffset  = 14
	updateOffset = 15
	heartbeat    = 34
	topicRoute   = 105
	sendBatch    = 320
)

// The codes of answers.
const (
	success        = 0
	diskTimeout    = 10
	noReplica      = 11
	replicaTimeout = 12
	messageIllegal = 13
	noPermission   = 16
	noSuchTopic    = 17
	nothingNew     = 19
	nothingMatches = 20
	offsetMoved    = 21
	noOffset       = 22
	noSuchGroup    = 26
)

type fields = map[string]string

// command is a request or its answer.
type command struct {
	Code     int    `json:"code"`
	Language string `json:"language"`
	Version  int    `json:"version"`
	Opaque   int32  `json:"opaque"`
	Flag     int    `json:"flag"`
	Remark   string `json:"remark,omitempty"`
	Fields   fields `json:"extFields"`
	Body     []byte `json:"-"`
}

func (c *command) answers(request *command) bool {
	const isAnswer = 1
	return c != nil && c.Flag&isAnswer != 0 && c.Opaque == request.Opaque
}

func (c *command) number(field string) (int64, error) {
	n, err := strconv.ParseInt(c.Fields[field], 10, 64)
	if err != nil {
		return 0, fmt.Errorf("the broker's answer has no %s", field)
	}
	return n, nil
}

func (c *command) writeTo(w io.Writer) error {
	c.Language, c.Version = "GO", 317 // as Apache's client says
	header, _ := json.Marshal(c)      // texts and numbers always encode
	lengths := binary.BigEndian.AppendUint32(nil, uint32(4+len(header)+len(c.Body)))
	lengths = binary.BigEndian.AppendUint32(lengths, uint32(len(header)))
	_, err := (&net.Buffers{lengths, header, c.Body}).WriteTo(w)
	return err
}

func readCommand(r io.Reader) (*command, error) {
	const largestFrame = 128 << 20
	var lengths struct{ Frame, Header uint32 }
	if err := binary.Read(r, binary.BigEndian, &lengths); err != nil {
		return nil, err
	}
	// The header's first byte is its form, and 0 for JSON.
	if lengths.Frame > largestFrame || lengths.Header >= 1<<24 || lengths.Header+4 > lengths.Frame {
		return nil, retry.Misconfigured(errors.New("it does not speak RocketMQ's remoting protocol with headers in JSON"))
	}
	var frame bytes.Buffer
	if _, err := io.CopyN(&frame, r, int64(lengths.Frame-4)); err != nil {
		return nil, fmt.Errorf("the answer was cut short: %w", err)
	}
	c := &command{Body: frame.Bytes()[lengths.Header:]}
	return c, json.Unmarshal(frame.Bytes()[:lengths.Header], c)
}
