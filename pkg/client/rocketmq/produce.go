package rocketmq

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// waits has the broker answer only when it has stored a message as it is set up to.
const waits = "WAIT" + afterName + "true" + afterProperty

// Encode returns a message as a batch holds it. The tag and the key may be empty.
func Encode(body []byte, tag, key string) ([]byte, error) {
	const maxLabelBytes = 30_000 // of 32,767 bytes of properties, to which the broker adds some
	switch {
	case len(body) == 0:
		return nil, errors.New("RocketMQ takes no empty message")
	case strings.ContainsAny(tag+key, afterName+afterProperty):
		return nil, errors.New("the tag or the key holds the byte 1 or 2, with which RocketMQ parts properties")
	case len(tag)+len(key) > maxLabelBytes:
		return nil, fmt.Errorf("the tag and the key are over %d bytes", maxLabelBytes)
	}
	var id [16]byte
	_, _ = rand.Read(id[:]) // it never fails
	properties := fmt.Sprintf("%sUNIQ_KEY%s%X%s", waits, afterName, id, afterProperty)
	if tag != "" {
		properties += "TAGS" + afterName + tag + afterProperty
	}
	if key != "" {
		properties += "KEYS" + afterName + key + afterProperty
	}
	size := 22 + len(body) + len(properties)
	m := binary.BigEndian.AppendUint32(make([]byte, 0, size), uint32(size))
	m = append(m, make([]byte, 12)...) // the magic number, checksum and flag, which the broker fills in
	m = append(binary.BigEndian.AppendUint32(m, uint32(len(body))), body...)
	return append(binary.BigEndian.AppendUint16(m, uint16(len(properties))), properties...), nil
}

// IsUnconfirmed reports a send whose messages the master has stored, without word from its disk or its replica.
func IsUnconfirmed(err error) bool {
	r, isRefusal := errors.AsType[*refusal](err)
	return isRefusal && slices.Contains([]int{diskTimeout, noReplica, replicaTimeout}, r.code)
}

// IsIllegal reports a send that the broker will never take. A batch over its maxMessageSize
// has no code of its own: it is an error of the system, with the text of an exception.
func IsIllegal(err error) bool {
	r, isRefusal := errors.AsType[*refusal](err)
	return isRefusal && (r.code == messageIllegal || strings.Contains(r.remark, "message body size exceeded"))
}

// Greet notifies a broker of a producer. That takes valid credentials, and no right.
func (c *Client) Greet(ctx context.Context, at Place, group string) error {
	body := fmt.Appendf(nil, `{"clientID":"numastash","producerDataSet":[{"groupName":%q}],"consumerDataSet":[]}`, group)
	_, err := c.call(ctx, at.address, command{Code: heartbeat, Fields: fields{}, Body: body})
	return err
}

// Send stores encoded messages, all or none. It fails also when they are stored but [IsUnconfirmed].
func (c *Client) Send(ctx context.Context, at Place, group string, batch []byte) error {
	_, err := c.call(ctx, at.address, command{Code: sendBatch, Body: batch, Fields: fields{
		"a": group, "b": c.Topic, "e": strconv.Itoa(at.ID), "n": at.Broker,
		"c": "TBW102", "d": "4", // the pattern for new topics, and their queues
		"f": "0", "h": "0", "j": "0", "k": "false", // the flags, retries and unit mode
		"g": strconv.FormatInt(time.Now().UnixMilli(), 10), "i": waits, "m": "true", // the time, properties, and that it is a batch
	}})
	return err
}
