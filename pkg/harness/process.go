// Package harness plays Numaflow's part: it starts a node as a real process, and drives it
// through the SDK's sockets. run --grpc stands on it, and so can your own tests:
//
//	m, err := harness.StartMap(ctx, harness.Command{
//		Path: "numastash", Args: []string{"map", "jq"}, Env: map[string]string{"JQ_EXPRESSION": ".a"},
//	})
//	…
//	defer m.Close()
//	out, _, err := m.Map(ctx, []event.Message{{Payload: []byte(`{"a":1}`)}})
//
// A node that dies is started again and the call is repeated, as in a pod; but see [Reducer]. What is
// fatal to Numaflow, such as an answer for an unknown id, is an error.
package harness

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/numastash/numastash/pkg/numaflow"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// Command says how to start a node.
type Command struct {
	Path string
	Args []string
	// Env is the whole environment, but for PATH, the container's type, NUMASTASH_SOCKET_DIR,
	// and STATE_URL, which is none unless given.
	Env map[string]string
	// Stdin cannot be read twice, so a node that has one is not started again.
	Stdin *os.File
	// Stdout and Stderr get whole lines, so several nodes can share them.
	Stdout, Stderr io.Writer
}

const (
	maxDeathsInARow = 5
	startTimeout    = time.Minute
	stopTimeout     = 30 * time.Second
	exitFailed      = 1
)

// Process is a running node. Its calls are serialized, as Numaflow's are.
type Process struct {
	command  Command
	role     wire.Role
	endpoint wire.Endpoint // by default the role's
	dir      string
	// open shakes hands on the role's streams, which live until ctx ends.
	open func(ctx context.Context, connection *grpc.ClientConn) error

	mu         sync.Mutex
	child      atomic.Pointer[child]
	closed     bool
	streams    context.Context
	disconnect context.CancelFunc // nil while no stream is open
}

type child struct {
	*exec.Cmd
	exited chan struct{}
	served bool
}

func (p *Process) start(ctx context.Context, command Command, role wire.Role, open func(context.Context, *grpc.ClientConn) error) (err error) {
	p.command, p.role, p.endpoint, p.open = command, role, cmp.Or(p.endpoint, role.Endpoint()), open
	if p.dir, err = os.MkdirTemp("", "numastash"); err != nil {
		return err
	}
	if err = p.call(ctx, func(context.Context) error { return nil }); err != nil {
		_ = p.Close() // the first error is the cause
	}
	return err
}

func (p *Process) spawn() (*child, error) {
	env := map[string]string{"PATH": os.Getenv("PATH"), "STATE_URL": "none"}
	maps.Copy(env, p.command.Env)
	env["NUMAFLOW_UD_CONTAINER_TYPE"], env["NUMASTASH_SOCKET_DIR"] = string(p.role), p.dir
	c := &child{Cmd: exec.Command(p.command.Path, p.command.Args...), exited: make(chan struct{})}
	for name, value := range env {
		c.Env = append(c.Env, name+"="+value)
	}
	stdout, stderr := &lineWriter{to: p.command.Stdout}, &lineWriter{to: p.command.Stderr}
	c.Stdout, c.Stderr, c.SysProcAttr, c.WaitDelay = stdout, stderr, detached(), time.Second
	if p.command.Stdin != nil {
		c.Stdin = p.command.Stdin
	}
	if err := c.Start(); err != nil {
		return nil, err
	}
	go func() {
		defer close(c.exited)
		_ = c.Wait() // ProcessState tells how it ended
		stdout.flush()
		stderr.flush()
	}()
	p.child.Store(c)
	return c, nil
}

// call runs one exchange, and repeats it with a new process for as long as the node dies in it.
func (p *Process) call(ctx context.Context, exchange func(ctx context.Context) error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for deaths := 1; ; deaths++ {
		c, err := p.child.Load(), error(nil)
		if c == nil {
			if c, err = p.spawn(); err != nil {
				return err
			}
		}
		if err = p.attempt(ctx, c, exchange); err == nil {
			return nil
		}
		p.hangUp()
		if ctx.Err() != nil || errors.Is(err, errProtocol) || !c.endsWithin(2*time.Second) {
			return cmp.Or(ctx.Err(), err)
		}
		// A node that gave up, or that could not even start, would only do so again.
		if c.ProcessState.ExitCode() == exitFailed || !c.served && c.ProcessState.Exited() || deaths == maxDeathsInARow || p.command.Stdin != nil {
			return fmt.Errorf("the node's process ended: %s", c.ProcessState)
		}
		p.child.Store(nil)
	}
}

func (p *Process) attempt(ctx context.Context, c *child, exchange func(ctx context.Context) error) error {
	if p.disconnect == nil {
		if err := p.connect(ctx, c); err != nil {
			return fmt.Errorf("the node does not serve %s: %w", p.endpoint.Socket(p.dir), err)
		}
		c.served = true
	}
	defer context.AfterFunc(ctx, p.disconnect)()
	return exchange(p.streams)
}

// connect makes a new connection each time, since an old one may not yet know that its process has died.
func (p *Process) connect(ctx context.Context, c *child) error {
	connection, err := grpc.NewClient("unix:"+p.endpoint.Socket(p.dir),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 2 * time.Millisecond, Multiplier: 1.5, MaxDelay: 100 * time.Millisecond},
			MinConnectTimeout: startTimeout,
		}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(numaflow.MaxMessageBytes), grpc.MaxCallSendMsgSize(numaflow.MaxMessageBytes), grpc.WaitForReady(true)))
	if err != nil {
		return err
	}
	streams, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	p.streams, p.disconnect = streams, disconnect
	go func() {
		select {
		case <-c.exited:
			disconnect()
		case <-streams.Done():
		}
		_ = connection.Close() // it fails only when it is closed already
	}()
	defer context.AfterFunc(ctx, disconnect)()
	defer time.AfterFunc(startTimeout, disconnect).Stop()
	return p.open(streams, connection)
}

// hangUp cancels the streams. Half-closing a map's would hang.
func (p *Process) hangUp() {
	if p.disconnect != nil {
		p.disconnect()
		p.disconnect = nil
	}
}

func (c *child) endsWithin(timeout time.Duration) bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(timeout):
		return false
	}
}

// Reconnect drops the streams, as a restart of Numaflow's own container does. The node lives on.
func (p *Process) Reconnect() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hangUp()
}

// Kill sends SIGKILL, waits for the end, and reports whether the node was running. The next call starts it again.
func (p *Process) Kill() bool {
	c := p.child.Load()
	if c == nil {
		return false
	}
	err := c.Process.Kill()
	<-c.exited
	return err == nil
}

// Close stops the node with SIGTERM, and reports an exit status other than 0.
func (p *Process) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil
	}
	p.closed = true
	p.hangUp()
	var errs []error
	if c := p.child.Load(); c != nil && c.Process.Signal(syscall.SIGTERM) == nil {
		if !c.endsWithin(stopTimeout) {
			p.Kill()
		}
		if !c.ProcessState.Success() {
			errs = append(errs, fmt.Errorf("the node's process ended: %s", c.ProcessState))
		}
	}
	return errors.Join(append(errs, os.RemoveAll(p.dir))...)
}

// lineWriter passes on whole lines, so that two processes' output does not mix within one.
type lineWriter struct {
	to      io.Writer // nil discards
	pending []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	if w.to == nil {
		return len(p), nil
	}
	end := bytes.LastIndexByte(p, '\n') + 1
	var err error
	if end > 0 {
		_, err = w.to.Write(append(w.pending, p[:end]...))
		w.pending = w.pending[:0]
	}
	w.pending = append(w.pending, p[end:]...)
	return len(p), err
}

func (w *lineWriter) flush() {
	if len(w.pending) > 0 {
		_, _ = w.to.Write(w.pending) // the process has ended, so nothing could act on an error
	}
}
