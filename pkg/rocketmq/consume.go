package rocketmq

import (
	"context"
	"strconv"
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

// First returns the offset of a queue's oldest message.
func (c *Client) First(ctx context.Context, at Place) (int64, error) {
	return c.bound(ctx, at, minOffset)
}

// End returns the offset of the next message to come.
func (c *Client) End(ctx context.Context, at Place) (int64, error) {
	return c.bound(ctx, at, maxOffset)
}

func (c *Client) bound(ctx context.Context, at Place, code int) (int64, error) {
	reply, err := c.callQueue(ctx, at, code, fields{})
	if err != nil {
		return 0, err
	}
	return reply.number("offset")
}

// Pulled is what a queue has from an offset on.
type Pulled struct {
	Messages []Message
	Next     int64
	// HasMoved says that the offset is not in the queue.
	HasMoved bool
}

// Pull does not wait for messages, and commits nothing. The broker matches the tags by their hashes only.
func (c *Client) Pull(ctx context.Context, at Place, group, tags string, offset int64) (p Pulled, err error) {
	const carriesSubscription = "4" // so the broker needs no heartbeat
	reply, err := c.callQueue(ctx, at, pullMessages, fields{
		"consumerGroup": group, "queueOffset": strconv.FormatInt(offset, 10), "maxMsgNums": "500", "sysFlag": carriesSubscription,
		"commitOffset": "0", "suspendTimeoutMillis": "0", "subscription": tags, "subVersion": "0", "expressionType": "TAG",
	}, nothingNew, nothingMatches, offsetMoved)
	if err != nil {
		return p, err
	}
	if p.Next, err = reply.number("nextBeginOffset"); err == nil {
		p.Messages, err = parseMessages(reply.Body)
	}
	p.HasMoved = reply.Code == offsetMoved
	return p, err
}
