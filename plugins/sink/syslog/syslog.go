// Package syslog is the sink that sends events to a syslog receiver.
package syslog

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/numastash/numastash/pkg/client/socket"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:     "syslog",
	Summary:  "Sends each event as a syslog message, over TCP, TLS or UDP.",
	Logstash: fromLogstash,
}, build)

type settings struct {
	socket.Settings
	Protocol string `default:"tcp" oneof:"tcp,ssl-tcp,udp" desc:"With ssl-tcp the connection has TLS. With udp, messages can be lost without a sign."`
	Framing  string `default:"newline" oneof:"newline,octet-counting" desc:"How messages are told apart on a connection. With newline, a line break in one is written as \\n."`
	formatSettings
}

type sink struct {
	*socket.Client
	format          *format
	isCounted       bool
	message, buffer []byte
}

func build(s settings, setup *node.Setup) (node.Sink, error) {
	client, clientErr := s.NewClient(s.Protocol == "ssl-tcp", "PROTOCOL=ssl-tcp")
	isCounted := s.Framing == "octet-counting"
	format, err := newFormat(&s.formatSettings, isCounted, setup)
	errs := []error{clientErr, err}
	if s.Protocol != "udp" {
		return &sink{Client: client, format: format, isCounted: isCounted}, errors.Join(errs...)
	}
	for _, option := range []string{"FRAMING", "CONFIRM"} {
		if setup.Given(option) {
			errs = append(errs, config.Wrongf(option, "is not used with udp"))
		}
	}
	return &datagramSink{address: s.Address(), format: format}, errors.Join(errs...)
}

func (s *sink) Write(ctx context.Context, batch *node.Delivery) (err error) {
	s.buffer = s.buffer[:0]
	for i, e := range batch.Events {
		s.message, err = s.format.append(s.message[:0], e)
		switch {
		case err != nil:
			batch.Reject(i, err)
		case s.isCounted:
			s.buffer = append(strconv.AppendInt(s.buffer, int64(len(s.message)), 10), ' ')
			s.buffer = append(s.buffer, s.message...)
		default:
			s.buffer = append(append(s.buffer, s.message...), '\n')
		}
	}
	return s.Send(ctx, s.buffer, batch.WarnOfLoss)
}

var _ node.Previewer = (*sink)(nil)

func (s *sink) Preview(e *event.Event) (node.Preview, error) {
	text, err := s.format.append(nil, e)
	return node.Preview{node.Text: string(text)}, err
}

type datagramSink struct {
	address string
	format  *format
	message []byte
}

const maxDatagramBytes = 65507

// Write looks the receiver up for each batch, since nothing else would tell that it has moved.
func (s *datagramSink) Write(ctx context.Context, batch *node.Delivery) error {
	receiver, err := new(net.Dialer).DialContext(ctx, "udp", s.address)
	if err != nil {
		return err
	}
	defer receiver.Close() //nolint:errcheck // nothing is buffered
	for i, e := range batch.Events {
		if err := s.encode(e); err != nil {
			batch.Reject(i, err)
		} else if _, err := receiver.Write(s.message); err != nil {
			return err
		}
	}
	return nil
}

func (s *datagramSink) encode(e *event.Event) (err error) {
	s.message, err = s.format.append(s.message[:0], e)
	if len(s.message) > maxDatagramBytes {
		return fmt.Errorf("its %d bytes do not fit into a datagram", len(s.message))
	}
	return err
}

var _ node.Previewer = (*datagramSink)(nil)

func (s *datagramSink) Preview(e *event.Event) (node.Preview, error) {
	err := s.encode(e)
	return node.Preview{node.Text: string(s.message)}, err
}
