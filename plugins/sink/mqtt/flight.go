package mqtt

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/eclipse/paho.golang/packets"

	"github.com/numastash/numastash/pkg/client/mqtt"
	"github.com/numastash/numastash/pkg/node"
)

// message is an event on its way.
type message struct {
	event  int
	packet *packets.Publish
}

// flight publishes one batch, with as many messages under way as the broker allows.
type flight struct {
	*sink
	batch   *node.Delivery
	unsent  []message
	waiting map[uint16]message // by the number of the packet
	lastID  uint16
	// hasRejected explains a broker that hangs up, as Mosquitto does after a refusal.
	hasRejected bool
}

func (f *flight) run(ctx context.Context) error {
	timeout := time.NewTimer(f.RequestTimeout)
	for f.send(); len(f.waiting) > 0; f.send() {
		timeout.Reset(f.RequestTimeout)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-timeout.C:
			return fmt.Errorf("the broker has acknowledged nothing for %s (REQUEST_TIMEOUT)", f.RequestTimeout)
		case packet, isOpen := <-f.conn.Incoming:
			if isOpen {
				f.receive(packet)
			} else if err := f.resume(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// resume goes on over a new connection, if it was a rejected message that ended the last.
func (f *flight) resume(ctx context.Context) (err error) {
	if !f.hasRejected {
		return f.conn.Err()
	}
	f.recall()
	f.hasRejected = false
	f.conn, err = f.dial(ctx, f.ClientID)
	return err
}

// recall makes all that is not acknowledged unsent again.
func (f *flight) recall() {
	f.unsent = append(slices.SortedFunc(maps.Values(f.waiting), func(a, b message) int { return a.event - b.event }), f.unsent...)
	clear(f.waiting)
}

func (f *flight) send() {
	window := math.MaxUint16
	if own := f.conn.Welcome.Properties.ReceiveMaximum; own != nil && *own > 0 && f.qos() > 0 {
		window = int(*own)
	}
	for len(f.unsent) > 0 && len(f.waiting) < window {
		f.lastID = f.lastID%math.MaxUint16 + 1
		if _, isTaken := f.waiting[f.lastID]; isTaken {
			continue
		}
		next := f.unsent[0]
		next.packet.PacketID, f.waiting[f.lastID], f.unsent = f.lastID, next, f.unsent[1:]
		f.conn.Send(next.packet)
	}
	if f.qos() == 0 && len(f.waiting) > 0 {
		f.conn.Sync()
	}
}

func (f *flight) receive(packet packets.Packet) {
	switch answer := packet.(type) {
	case *packets.Pingresp:
		clear(f.waiting)
	case *packets.Puback:
		f.warnIfUnheard(mqtt.Reason(answer.ReasonCode))
		f.complete(answer.PacketID, mqtt.Reason(answer.ReasonCode))
	case *packets.Pubcomp:
		f.complete(answer.PacketID, mqtt.Reason(answer.ReasonCode))
	case *packets.Pubrec:
		f.warnIfUnheard(mqtt.Reason(answer.ReasonCode))
		if reason := mqtt.Reason(answer.ReasonCode); reason >= mqtt.FirstRefusal {
			f.complete(answer.PacketID, reason)
		} else {
			f.conn.Send(&packets.Pubrel{PacketID: answer.PacketID})
		}
	}
}

func (f *flight) warnIfUnheard(reason mqtt.Reason) {
	if reason == mqtt.NoSubscribers && !f.Retain {
		f.batch.WarnOfLoss("the broker has taken a message that nobody subscribes to", fmt.Errorf("no subscription matches %s", f.Topic))
	}
}

func (f *flight) complete(id uint16, reason mqtt.Reason) {
	m, isWaiting := f.waiting[id]
	delete(f.waiting, id)
	if !isWaiting || reason < mqtt.FirstRefusal {
		return
	}
	err := fmt.Errorf("the broker refuses the message: %w", reason)
	if reason == mqtt.PacketTooLarge || reason == mqtt.PayloadInvalid || reason == mqtt.TopicInvalid && !f.Topic.IsConstant() {
		f.batch.Reject(m.event, err)
		f.hasRejected = true
	} else {
		f.batch.Retry(m.event, err)
	}
}
