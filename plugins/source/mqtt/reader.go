package mqtt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/eclipse/paho.golang/packets"

	"github.com/numastash/numastash/pkg/client/mqtt"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/state"
)

// reader reads one session, over one connection after another.
type reader struct {
	*source
	out        *node.Output
	arena      *event.Arena
	session    mqtt.Session
	hasSession bool
	warnOfOld  sync.Once

	conn     *mqtt.Conn
	messages []event.Message
	acks     []packets.Packet
}

const mostGathered = 500

func (r *reader) read(ctx context.Context) (err error) {
	if err := r.restoreSession(ctx); err != nil {
		return err
	}
	if r.conn, err = r.Dial(ctx, r.session); err != nil {
		return err
	}
	defer r.conn.Close()
	r.messages, r.acks = nil, nil
	r.conn.Send(r.subscription(r.SharedGroup, packets.RetainSendOnSubscribeIfNew))
	if err := r.checkSession(ctx); err != nil {
		return err
	}
	err = r.forward(ctx)
	if ctx.Err() != nil {
		r.out.Drain(nil) // what stays unacknowledged comes again
	}
	return err
}

// forward returns nil at the end of a bounded run: when the broker has had all acks, stays silent, and still answers.
func (r *reader) forward(ctx context.Context) error {
	var silence <-chan time.Time
	for isDrained := true; ; {
		if !r.out.Streams() {
			silence = time.After(r.BatchIdle)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-silence:
			switch {
			case isDrained:
				r.conn.Sync()
			case r.out.AwaitAcks():
				isDrained = true
			default:
				return context.Canceled
			}
		case packet, isOpen := <-r.conn.Incoming:
			switch packet := packet.(type) {
			case *packets.Publish:
				r.gather(packet)
				isDrained = false
			case *packets.Pubrel:
				r.conn.Send(&packets.Pubcomp{PacketID: packet.PacketID})
			case *packets.Suback:
				if err := r.checkGrants(packet); err != nil {
					return err
				}
			case *packets.Pingresp:
				if isDrained {
					return nil
				}
			}
			if len(r.conn.Incoming) == 0 || max(len(r.messages), len(r.acks)) >= mostGathered {
				if err := r.flush(); err != nil || !isOpen {
					return cmp.Or(err, r.conn.Err())
				}
			}
		}
	}
}

func (r *reader) gather(p *packets.Publish) {
	switch p.QoS {
	case 1:
		r.acks = append(r.acks, &packets.Puback{PacketID: p.PacketID})
	case 2:
		r.acks = append(r.acks, &packets.Pubrec{PacketID: p.PacketID})
	}
	if slices.ContainsFunc(r.Topics, func(filter string) bool { return mqtt.Matches(filter, p.Topic) }) {
		r.messages = append(r.messages, r.message(p))
		return
	}
	r.warnOfOld.Do(func() {
		r.setup.Log.Warn("the session still has a subscription that is not among the topics; its messages are skipped", "topic", p.Topic)
	})
}

// flush ties the acks to this connection, because on another their numbers may stand for other messages.
func (r *reader) flush() error {
	conn, messages, acks := r.conn, r.messages, r.acks
	r.messages, r.acks = nil, nil
	if err := r.out.Send(messages...); err != nil || len(acks) == 0 {
		return err
	}
	return r.out.AfterAck(func() { conn.Send(acks...) })
}

func (r *reader) message(p *packets.Publish) event.Message {
	r.arena.Recycle()
	metadata, fields := r.arena.NewObject(), r.arena.NewObject()
	fields.Put("topic", r.arena.NewString(p.Topic))
	fields.Put("qos", r.arena.NewInt(int64(p.QoS)))
	fields.Put("retained", r.arena.NewBool(p.Retain))
	metadata.Put("mqtt", fields)
	m := event.Message{Payload: p.Payload, Metadata: metadata.AppendJSON(nil)}
	if len(p.Properties.User) > 0 {
		m.Headers = map[string]string{}
	}
	for _, property := range p.Properties.User {
		name, value := event.ValidText(property.Key), event.ValidText(property.Value)
		if earlier, repeated := m.Headers[name]; repeated {
			value = earlier + "," + value
		}
		m.Headers[name] = value
	}
	return m
}

// sessionFormat holds the client id of the session that a shard has opened. Only by that can a
// source that starts tell a lost session from a first one.
var sessionFormat = state.Format{Name: "mqtt-session", Version: 1}

func (r *reader) sessionBlob() string {
	return fmt.Sprint("session-", r.out.Shard().Index)
}

// restoreSession finds out whether an earlier run has opened the session.
func (r *reader) restoreSession(ctx context.Context) error {
	if r.store == nil || r.session.Expiry == 0 || r.hasSession {
		return nil
	}
	stored, err := state.ReadAll(ctx, r.store, r.sessionBlob())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		stored, err = sessionFormat.Unwrap(stored)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.store.Address(r.sessionBlob()), err)
	}
	r.hasSession = string(stored) == r.session.ClientID
	return nil
}

// checkSession reports a session that the broker should have had, and notes that there is one now.
func (r *reader) checkSession(ctx context.Context) error {
	name := "the session " + r.session.ClientID
	switch {
	case r.session.Expiry == 0:
		return nil
	case r.conn.Welcome.SessionPresent:
	case r.hasSession:
		return r.out.Fail(node.Input{Name: name}, errors.New("the broker has lost it, with all that was published while the source was away"))
	case r.store == nil:
		r.out.WarnOfLoss("unless this is the source's first start, the broker has lost its messages",
			fmt.Errorf("%s is new; with STATE_URL the source could tell", name))
	}
	if !r.hasSession && r.store != nil {
		if err := r.store.Put(ctx, r.sessionBlob(), sessionFormat.Wrap([]byte(r.session.ClientID))); err != nil {
			return fmt.Errorf("%s: %w", r.store.Address(r.sessionBlob()), err)
		}
	}
	r.hasSession = true
	return nil
}
