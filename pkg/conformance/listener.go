package conformance

import (
	"context"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/harness"
)

// Sender is a source that listens for TCP connections, and a client of its protocol.
type Sender struct {
	// Command gets PORT and MAX_CONNECTIONS from the suite.
	Command harness.Command
	// Send delivers records over one new connection, does not try again, and closes it.
	Send func(ctx context.Context, address string, records []string) error
	// IsAcknowledged says that Send succeeds only once the source has acknowledged the records.
	IsAcknowledged bool
}

// Listener runs the suite for a source that waits for senders.
func Listener(t *testing.T, newSender func(t *testing.T) Sender) {
	runAtOnce(t, map[string]func(*listener){
		"a sender is acknowledged only after Numaflow has its events": ackedAfterNumaflow,
		"a kill acknowledges nothing":                                 killAcksNothing,
		"many senders deliver all, each in its order":                 manySenders,
		"a slow sender holds up no other, and is read whole":          slowSender,
		"silent senders hold up no other, and no stop":                silentSenders,
		"a vanishing sender leaves no half record":                    vanishingSender,
		"garbage is tagged or refused":                                garbage,
		"a connection past the limit is refused, and others go on":    tooManyConnections,
	}, func(t *testing.T) *listener { return &listener{Sender: newSender(t), t: t} })
}

type listener struct {
	Sender
	t       *testing.T
	address string
	source  *harness.Source
	// failures counts the events with a failure tag, which take leaves out.
	failures int
	// isLeftOver, if set, picks the messages that take leaves out because a sender of an earlier step may be slow.
	isLeftOver func(message string) bool
}

func (l *listener) start(maxConnections int) {
	l.t.Helper()
	prefix, port := config.Prefix(l.Command.Args[1]), FreePort(l.t)
	var err error
	l.source, err = harness.StartSource(l.t.Context(), prepare(l.t, l.Command, map[string]string{prefix + "PORT": port, prefix + "MAX_CONNECTIONS": strconv.Itoa(maxConnections)}))
	check(l.t, err)
	l.address = "127.0.0.1:" + port
	l.t.Cleanup(func() { _ = l.source.Close() }) // silentSenders checks how it ends
	l.take(0, time.Millisecond)                  // the first read starts the source
}

func (l *listener) send(address string, from, to int) <-chan error {
	done := make(chan error, 1)
	go func() { done <- l.Send(l.t.Context(), address, records(from, to)) }()
	return done
}

// take reads at least once, and until it has so many records or the time is up.
func (l *listener) take(count int, within time.Duration) (numbers []int, offsets []harness.Offset) {
	l.t.Helper()
	for deadline := time.Now().Add(within); ; {
		messages, more, err := l.source.Read(l.t.Context(), 500, min(within, 50*time.Millisecond))
		check(l.t, err)
		offsets = append(offsets, more...)
		for _, m := range messages {
			if m.Failed() {
				l.failures++
			} else if message := messageOf(m); l.isLeftOver == nil || !l.isLeftOver(message) {
				numbers = append(numbers, numberOf(l.t, message))
			}
		}
		if len(numbers) >= count || time.Now().After(deadline) {
			return numbers, offsets
		}
	}
}

// messageOf leaves out the fields that tell of the sender.
func messageOf(m event.Message) string {
	e := event.New(event.DefaultLimits)
	_ = e.Reset(&m) // what is too deep is text
	return e.Get(event.Path("message")).Text()
}

// receive acknowledges what comes until the sender is done, and checks that it was exactly the records from one number up to another.
func (l *listener) receive(done <-chan error, from, to int) {
	l.t.Helper()
	for deadline := time.Now().Add(timeout); from < to || len(done) == 0; {
		numbers, offsets := l.take(1, 50*time.Millisecond)
		check(l.t, l.source.Ack(l.t.Context(), offsets...))
		for _, n := range numbers {
			if n != from {
				l.t.Fatalf("got the record %d, want %d", n, from)
			}
			from++
		}
		if time.Now().After(deadline) {
			l.t.Fatalf("the record %d does not come, or the sender is not done", from)
		}
	}
	check(l.t, <-done)
}

func (l *listener) dial() net.Conn {
	l.t.Helper()
	connection, err := net.Dial("tcp", l.address)
	check(l.t, err)
	l.t.Cleanup(func() { _ = connection.Close() })
	return connection
}

// relay takes one connection, and has forward pass its bytes on to the source. Replies pass as they are.
func (l *listener) relay(forward func(to *net.TCPConn, from net.Conn)) (address string) {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	check(l.t, err)
	to := l.dial().(*net.TCPConn)
	go func() {
		from, err := socket.Accept()
		_ = socket.Close()
		if err != nil {
			return
		}
		go forward(to, from)
		_, _ = io.Copy(from, to)
		_ = from.Close()
	}()
	return socket.Addr().String()
}

func (l *listener) unacknowledged() (done <-chan error, offsets []harness.Offset) {
	if !l.IsAcknowledged {
		l.t.Skip("this protocol has no acknowledgements")
	}
	l.start(10)
	done = l.send(l.address, 0, 10)
	numbers, offsets := l.take(10, timeout)
	if len(numbers) != 10 {
		l.t.Fatalf("got %d records, want 10", len(numbers))
	}
	check(l.t, l.source.Ack(l.t.Context(), offsets[1:]...))
	select {
	case err := <-done:
		l.t.Fatalf("the sender is done (%v) while its first record is not acknowledged", err)
	case <-time.After(2 * shortWait):
	}
	return done, offsets[:1]
}

func ackedAfterNumaflow(l *listener) {
	done, offsets := l.unacknowledged()
	check(l.t, l.source.Ack(l.t.Context(), offsets...))
	l.receive(done, 0, 0)
}

func killAcksNothing(l *listener) {
	done, _ := l.unacknowledged()
	l.source.Kill()
	if <-done == nil {
		l.t.Fatal("the sender was told that its records are stored")
	}
}

func manySenders(l *listener) {
	const senders, each = 40, 1000
	l.start(100)
	var sending sync.WaitGroup
	for i := range senders {
		sending.Go(func() {
			if err := <-l.send(l.address, i*each, (i+1)*each); err != nil {
				l.t.Error(err)
			}
		})
	}
	defer sending.Wait()
	var next [senders]int
	for missing, deadline := senders*each, time.Now().Add(timeout); missing > 0; {
		numbers, offsets := l.take(1, shortWait)
		check(l.t, l.source.Ack(l.t.Context(), offsets...))
		for _, n := range numbers {
			if n%each != next[n/each] {
				l.t.Fatalf("got the record %d out of its order", n)
			}
			next[n/each]++
		}
		missing -= len(numbers)
		if time.Now().After(deadline) {
			l.source.Kill()
			l.t.Fatalf("%d records do not come", missing)
		}
	}
}

func slowSender(l *listener) {
	l.start(10)
	resume := make(chan struct{})
	slow := l.send(l.relay(func(to *net.TCPConn, from net.Conn) {
		_, _ = io.CopyN(to, from, 1)
		<-resume
		for {
			if _, err := io.CopyN(to, from, 3); err != nil {
				break
			}
			time.Sleep(time.Millisecond)
		}
		_ = to.CloseWrite()
	}), 1000, 1020)
	l.receive(l.send(l.address, 0, 100), 0, 100)
	close(resume)
	l.receive(slow, 1000, 1020)
}

func silentSenders(l *listener) {
	l.start(100)
	for range 50 {
		l.dial()
	}
	l.receive(l.send(l.address, 0, 100), 0, 100)
	check(l.t, l.source.Close())
	if l.failures > 0 {
		l.t.Errorf("they gave %d failure events", l.failures)
	}
}

// The records have seven digits, so a part of one is a smaller number.
func vanishingSender(l *listener) {
	const first = 1_000_000
	l.start(100)
	for _, bytes := range []int64{1, 5, 29, 100, 301, 702} {
		l.send(l.relay(func(to *net.TCPConn, from net.Conn) {
			_, _ = io.CopyN(to, from, bytes)
			time.Sleep(shortWait / 4)
			_ = to.SetLinger(0)
			_ = to.Close()
		}), first, first+2000)
	}
	numbers, offsets := l.take(first, 2*shortWait)
	check(l.t, l.source.Ack(l.t.Context(), offsets...))
	for _, n := range numbers {
		if n < first {
			l.t.Fatalf("half a record passed as %d", n)
		}
	}
	l.isLeftOver = func(message string) bool { return numberOf(l.t, message) >= first }
	l.receive(l.send(l.address, 0, 100), 0, 100)
}

func garbage(l *listener) {
	l.start(100)
	random := rand.NewChaCha8([32]byte{})
	for range 20 {
		noise, connection := make([]byte, 2000), l.dial()
		_, _ = random.Read(noise)
		_, _ = connection.Write(noise) // it may be closed at any byte
		_ = connection.Close()
	}
	for quiet := false; !quiet; {
		_, offsets, err := l.source.Read(l.t.Context(), 500, shortWait)
		check(l.t, err)
		check(l.t, l.source.Ack(l.t.Context(), offsets...))
		quiet = len(offsets) == 0
	}
	l.isLeftOver = func(message string) bool { return !slices.Contains(records(0, 100), message) }
	l.receive(l.send(l.address, 0, 100), 0, 100)
	if l.source.Connections() != 1 {
		l.t.Fatal("the source has crashed")
	}
}

func tooManyConnections(l *listener) {
	l.start(3)
	first, resume := l.dial(), make(chan struct{})
	l.dial()
	admitted := l.send(l.relay(func(to *net.TCPConn, from net.Conn) {
		<-resume
		_, _ = io.Copy(to, from)
		_ = to.CloseWrite()
	}), 0, 100)
	if refused, err := net.Dial("tcp", l.address); err == nil {
		check(l.t, refused.SetReadDeadline(time.Now().Add(5*time.Second)))
		if _, err := refused.Read(make([]byte, 1)); err == nil || os.IsTimeout(err) {
			l.t.Fatalf("the fourth connection is not refused: %v", err)
		}
		_ = refused.Close()
	}
	check(l.t, first.Close())
	close(resume)
	l.receive(admitted, 0, 100)
	time.Sleep(shortWait)
	l.receive(l.send(l.address, 100, 200), 100, 200)
}
