package listen

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"net"
	"net/netip"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// UDPSettings are those of a [UDP].
type UDPSettings struct {
	QueueBytes         int `default:"33554432" min:"131072" desc:"The memory for datagrams that wait for the pipeline. When it is full, further ones are dropped and counted."`
	ReceiveBufferBytes int `default:"8388608" min:"1" desc:"The size of the system's receive buffer, which absorbs bursts. Linux limits it to net.core.rmem_max."`
}

// UDP receives datagrams. A source that embeds it is a [node.Starter] and an [io.Closer].
type UDP struct {
	// EachSecond, if set, is called between two datagrams of [UDP.Serve]. It misses the seconds in which the pipeline has no budget.
	EachSecond func()

	settings UDPSettings
	address  string
	setup    *node.Setup
	socket   *net.UDPConn
}

// NewUDP checks the settings. With port 0 the system chooses one, and the log names it.
func NewUDP(bind Bind, port int, settings UDPSettings, setup *node.Setup) (*UDP, error) {
	traits := &setup.Traits.Listener
	traits.CannotResend = true
	if traits.MaxFrameBytes == 0 {
		traits.MaxFrameBytes, traits.FrameLimit = MaxDatagramBytes, "the size of a datagram"
	}
	address, err := bind.address(port, "UDP", setup)
	return &UDP{settings: settings, address: address, setup: setup}, err
}

// Start takes the port.
func (u *UDP) Start(ctx context.Context) error {
	socket, err := new(net.ListenConfig).ListenPacket(ctx, "udp", u.address)
	if err != nil {
		return err
	}
	u.socket = socket.(*net.UDPConn)
	_ = u.socket.SetReadBuffer(u.settings.ReceiveBufferBytes) // some systems refuse what Linux cuts down
	u.setup.Log.Info("listening", "udp", socket.LocalAddr().String())
	return nil
}

// Close gives up the port.
func (u *UDP) Close() error {
	return u.socket.Close()
}

type datagram struct {
	data []byte
	from netip.AddrPort
}

const (
	// MaxDatagramBytes is more than any datagram has.
	MaxDatagramBytes = 64 << 10
	// What a datagram counts for in the queue at least.
	leastDatagramBytes = 512
)

func (d datagram) weight() int64 {
	return int64(max(len(d.data), leastDatagramBytes))
}

// QueueDatagram is the handler that gives a datagram to the source's codec.
func QueueDatagram(out *node.Output, _ Sender, data []byte) error {
	if len(data) == 0 { // as a health check sends
		return nil
	}
	return out.Queue(event.Message{Payload: data})
}

// Serve calls handle for one datagram after another, with an output that calls enrich for each event, and is flushed whenever none is waiting.
// When the queue is full the system drops datagrams, and those are counted.
func (u *UDP) Serve(ctx context.Context, out *node.Output, enrich func(*event.Event, Sender), handle func(out *node.Output, from Sender, data []byte) error) error {
	queue := make(chan datagram, u.settings.QueueBytes/leastDatagramBytes)
	budget := semaphore.NewWeighted(int64(u.settings.QueueBytes))
	work, failed := errgroup.WithContext(context.Background())
	for _, ending := range []context.Context{ctx, failed} {
		defer context.AfterFunc(ending, u.hurry)()
	}
	defer u.watchDrops(out)()
	out.WatchUnread(func() node.Unread { return node.Unread{Messages: int64(len(queue))} })
	work.Go(func() error { return u.receive(failed, out, queue, budget) })
	work.Go(func() error {
		own := out.Fork(context.Background())
		var address netip.AddrPort
		var sender Sender
		own.Enrich = func(e *event.Event) { enrich(e, sender) }
		for d := range u.withSeconds(queue) {
			budget.Release(d.weight())
			if d.from != address {
				address, sender = d.from, senderAt(d.from)
			}
			err := handle(own, sender, d.data)
			if err == nil && len(queue) == 0 {
				err = own.Flush()
			}
			if err != nil {
				out.CountLost(len(queue)+1, "the source ended with datagrams in its queue")
				return err
			}
		}
		return nil
	})
	return work.Wait()
}

// withSeconds yields the queue's datagrams, and calls EachSecond between them.
func (u *UDP) withSeconds(queue <-chan datagram) iter.Seq[datagram] {
	var seconds <-chan time.Time
	if u.EachSecond != nil {
		seconds = time.Tick(time.Second)
	}
	return func(yield func(datagram) bool) {
		for {
			select {
			case <-seconds:
				u.EachSecond()
			case d, isOpen := <-queue:
				if !isOpen || !yield(d) {
					return
				}
			}
		}
	}
}

func (u *UDP) hurry() {
	_ = u.socket.SetReadDeadline(time.Now().Add(quietAtStop)) // it fails only when the socket is closed
}

func (u *UDP) receive(ctx context.Context, out *node.Output, queue chan<- datagram, budget *semaphore.Weighted) error {
	defer close(queue)
	buffer := make([]byte, MaxDatagramBytes)
	var atStop drain
	for {
		n, from, err := u.socket.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			if !hasInput(u.socket) || !atStop.hasTime(out, "closed a port at which datagrams were still waiting") {
				return nil
			}
			u.hurry()
			continue
		}
		if err != nil {
			return err
		}
		d := datagram{bytes.Clone(buffer[:n]), from}
		if err := budget.Acquire(ctx, d.weight()); err != nil {
			return err
		}
		queue <- d
	}
}

// watchDrops reports the system's count of dropped datagrams each second, and once more at stop.
func (u *UDP) watchDrops(out *node.Output) (stop func()) {
	ticker, stopping, stopped := time.NewTicker(time.Second), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		var known uint32
		for goesOn := true; goesOn; {
			select {
			case <-ticker.C:
			case <-stopping:
				goesOn = false
			}
			if dropped := droppedDatagrams(u.socket); dropped != known {
				out.CountLost(int(dropped-known), "datagrams came faster than the pipeline took them")
				known = dropped
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}
