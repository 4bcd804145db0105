package listen

import (
	"context"
	"errors"
	"io"
)

// Sockets are those of a source that serves TCP, UDP or both. One that embeds them is a [node.Starter] and an [io.Closer].
type Sockets struct {
	TCP     *TCP
	UDP     *UDP
	started []io.Closer
}

// Start takes the ports.
func (s *Sockets) Start(ctx context.Context) error {
	if s.TCP != nil {
		if err := s.TCP.Start(ctx); err != nil {
			return err
		}
		s.started = append(s.started, s.TCP)
	}
	if s.UDP != nil {
		if err := s.UDP.Start(ctx); err != nil {
			return errors.Join(err, s.Close())
		}
		s.started = append(s.started, s.UDP)
	}
	return nil
}

// Close gives up the ports.
func (s *Sockets) Close() (err error) {
	for _, socket := range s.started {
		err = errors.Join(err, socket.Close())
	}
	return err
}
