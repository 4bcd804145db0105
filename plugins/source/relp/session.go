package relp

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/listen"
)

const (
	bufferBytes  = 16 << 10
	writeTimeout = 10 * time.Second
	// A sender that is so many reads ahead of its answers is held back.
	maxOpenBatches = 128

	accepted = "200 OK"
	offer    = accepted + "\nrelp_version=0\nrelp_software=numastash\ncommands=syslog"
)

// batch is the answers to the frames of one read. They are due when stored is closed.
type batch struct {
	answers []byte
	stored  chan struct{}
}

// session reads one connection, while another goroutine answers.
type session struct {
	conn    *listen.Conn
	answers []byte // of the batch that is being read
	batches chan batch
}

// serve returns when the last frame that it has read is answered.
func serve(c *listen.Conn, limit frameLimit) error {
	s := &session{conn: c, batches: make(chan batch, maxOpenBatches)}
	answered := make(chan error, 1)
	go func() {
		err := s.answer()
		if err != nil {
			_ = c.Close() // to end the reading
		}
		for range s.batches { //nolint:revive // the reader may be waiting to add one
		}
		answered <- err
	}()
	err := func() error {
		defer close(s.batches)
		err := s.receive(limit)
		s.answers = appendFrame(s.answers, 0, "serverclose", "")
		return cmp.Or(err, s.endBatch())
	}()
	// A sender that has left misses the last answers, which is no fault of its own.
	answerErr := <-answered
	if errors.Is(err, net.ErrClosed) {
		return answerErr
	}
	return err
}

func (s *session) receive(limit frameLimit) error {
	input := bufio.NewReaderSize(s, bufferBytes)
	for isOpen := false; s.conn.Stopped().Err() == nil; isOpen = true {
		f, err := readFrame(input, limit)
		switch {
		case err != nil:
			return err
		case f.command == "open" && !isOpen:
			s.respond(f, offer)
		case f.command == "syslog" && isOpen:
			if err := s.queue(f); err != nil {
				return err
			}
			s.respond(f, accepted)
		case f.command == "close":
			s.respond(f, "")
			return nil
		default:
			return fmt.Errorf("the command %q is unknown or out of place", f.command)
		}
	}
	return nil
}

func (s *session) queue(f frame) error {
	if f.record.Failure != "" || len(f.record.Data) == 0 {
		return s.conn.Out.QueueRecord(s.conn.Sender.String(), f.record)
	}
	return s.conn.Out.Queue(event.Message{Payload: f.record.Data})
}

func (s *session) respond(to frame, data string) {
	s.answers = appendFrame(s.answers, to.number, "rsp", data)
}

// Read ends the batch first, since the sender may be waiting for its answers.
func (s *session) Read(p []byte) (int, error) {
	if err := s.endBatch(); err != nil {
		return 0, err
	}
	return s.conn.Read(p)
}

func (s *session) endBatch() error {
	if s.answers == nil {
		return nil
	}
	ended := batch{s.answers, make(chan struct{})}
	s.answers = nil
	if err := s.conn.Out.AfterAck(func() { close(ended.stored) }); err != nil {
		return err
	}
	s.batches <- ended
	return nil
}

func (s *session) answer() error {
	for b := range s.batches {
		if !s.awaitStored(b) {
			return context.Canceled
		}
		_ = s.conn.SetWriteDeadline(time.Now().Add(writeTimeout)) // the write tells of a closed connection
		if _, err := s.conn.Write(b.answers); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) awaitStored(b batch) bool {
	select {
	case <-b.stored:
	case <-s.conn.Out.Closed():
	}
	select {
	case <-b.stored: // it may have been both
		return true
	default:
		return false
	}
}
