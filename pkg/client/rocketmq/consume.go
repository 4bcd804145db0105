package rocketmq

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// None is the offset of a group that has committed none.
const None = -1

// Committed returns a group's offset.
func (c *Client) Committed(ctx context.Context, at Place, group string) (int64, error) {
	reply, err := c.callQueue(ctx, at, queryOffset, fields{"consumerGroup": group, "setZeroIfNotFound": "false"}, noOffset)
	if err != nil || reply.Code == noOffset {
		return None, err
	}
	return reply.number("offset")
}

// Commit stores the offset that a group will read next.
func (c *Client) Commit(ctx context.Context, at Place, group string, offset int64) error {
	_, err := c.callQueue(ctx, at, updateOffset, fields{"consumerGroup": group, "commitOffset": strconv.FormatInt(offset, 10)})
	return err
}

// Bounds returns the offsets of a queue's oldest message and of the next to come. They are taken from
// a pull at an offset, since the requests for them need the right Get, which a subscriber lacks.
func (c *Client) Bounds(ctx context.Context, at Place, group string, offset int64) (first, end int64, err error) {
	reply, err := c.pull(ctx, at, group, "*", offset, 1)
	if err != nil {
		return 0, 0, err
	}
	if first, err = reply.number("minOffset"); err != nil {
		return 0, 0, err
	}
	end, err = reply.number("maxOffset")
	return first, end, err
}

// Pulled is what a queue has from an offset on.
type Pulled struct {
	Messages []Message
	Next     int64
	// HasMoved says that the offset is not in the queue.
	HasMoved bool
}

// Pull does not wait for messages, and commits nothing. It gives those with one of the tags, if there are any, and may give others.
func (c *Client) Pull(ctx context.Context, at Place, group string, tags []string, offset int64) (p Pulled, err error) {
	const count = 500
	reply, err := c.pull(ctx, at, group, subscriptionTo(tags), offset, count)
	if err != nil {
		return p, err
	}
	if p.Next, err = reply.number("nextBeginOffset"); err == nil {
		p.Messages, err = parseMessages(reply.Body)
	}
	// An inner batch comes whole, also when the offset lies within it.
	p.Messages = slices.DeleteFunc(p.Messages, func(m Message) bool { return m.Offset < offset })
	p.HasMoved = reply.Code == offsetMoved
	return p, err
}

// subscriptionTo also asks for what has no tag: an inner batch has none, whatever its messages have.
// The broker compares Java's hashes of the tags, and takes 0 for none.
func subscriptionTo(tags []string) string {
	const hashesToZero = "f5a5a608"
	if len(tags) == 0 {
		return "*"
	}
	return strings.Join(tags, " || ") + " || " + hashesToZero
}

func (c *Client) pull(ctx context.Context, at Place, group, subscription string, offset int64, count int) (*command, error) {
	const carriesSubscription = "4" // so the broker needs no heartbeat
	return c.callQueue(ctx, at, pullMessages, fields{
		"consumerGroup": group, "queueOffset": strconv.FormatInt(offset, 10), "maxMsgNums": strconv.Itoa(count), "sysFlag": carriesSubscription,
		"commitOffset": "0", "suspendTimeoutMillis": "0", "subscription": subscription, "subVersion": "0", "expressionType": "TAG",
	}, nothingNew, nothingMatches, offsetMoved)
}
