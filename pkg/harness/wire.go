package harness

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/numaproj/numaflow-go/pkg/apis/proto/common"
	"google.golang.org/grpc"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/numaflow"
)

var errProtocol = errors.New("the node broke Numaflow's protocol")

func protocolError(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errProtocol, fmt.Sprintf(format, args...))
}

// handshake opens a stream as Numaflow does.
func handshake[Request, Response any](stream grpc.BidiStreamingClient[Request, Response], hello *Request, isEcho func(*Response) bool) error {
	if err := stream.Send(hello); err != nil {
		return err
	}
	reply, err := stream.Recv()
	if err == nil && !isEcho(reply) {
		return protocolError("it did not echo the handshake")
	}
	return err
}

// converse sends requests while it takes replies, until take has had the last. Doing one
// after the other would stall once both sides' windows are full.
func converse[Request, Response any](stream grpc.BidiStreamingClient[Request, Response], requests []*Request, take func(*Response) (last bool, err error)) error {
	sent := make(chan error, 1)
	go func() {
		for _, request := range requests {
			if err := stream.Send(request); err != nil {
				sent <- err
				return
			}
		}
		sent <- nil
	}()
	for {
		reply, err := stream.Recv()
		if err != nil {
			return err
		}
		if last, err := take(reply); err != nil {
			return err
		} else if last {
			return <-sent
		}
	}
}

// answerSet checks that each message of a batch is answered exactly once. Ids are positions.
type answerSet struct {
	answered []bool
	open     int
}

func newAnswers(size int) *answerSet {
	return &answerSet{answered: make([]bool, size), open: size}
}

func (l *answerSet) answer(id string) (position int, err error) {
	position, err = strconv.Atoi(id)
	if err != nil || position < 0 || position >= len(l.answered) || l.answered[position] {
		return 0, protocolError("it answered for the id %q, which is unknown or has its answer", id)
	}
	l.answered[position] = true
	l.open--
	return position, nil
}

func metadataToProto(m *event.Message) *common.Metadata {
	groups := numaflow.EncodeMetadata(m)
	if len(groups) == 0 {
		return nil
	}
	user := make(map[string]*common.KeyValueGroup, len(groups))
	for name, entries := range groups {
		user[name] = &common.KeyValueGroup{KeyValue: entries}
	}
	return &common.Metadata{UserMetadata: user}
}

// wireMessage is what every role's messages have.
type wireMessage interface {
	GetKeys() []string
	GetMetadata() *common.Metadata
}

func messageFromProto(payload []byte, proto wireMessage) event.Message {
	m := event.Message{Payload: payload, Keys: proto.GetKeys()}
	if user := proto.GetMetadata().GetUserMetadata(); len(user) > 0 {
		groups := make(numaflow.Metadata, len(user))
		for name, group := range user {
			groups[name] = group.GetKeyValue()
		}
		numaflow.DecodeMetadata(groups, &m)
	}
	return m
}
