//go:build linux

package cluster

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// container is a process that is started again whenever it ends, as the kubelet would do.
type container struct {
	name, log string
	command   func() *exec.Cmd
	// enter runs first on the thread that starts the processes, which inherit its namespaces.
	enter func() error

	mu      sync.Mutex
	process *os.Process
	starts  int
	stopped bool
}

const restartDelay = 50 * time.Millisecond

func (c *container) start(t testing.TB) {
	log, err := os.Create(c.log)
	check(t, err)
	ended := make(chan error, 1)
	go func() {
		runtime.LockOSThread() // for good, so that the thread ends with its namespaces
		ended <- c.supervise(log)
	}()
	t.Cleanup(func() {
		c.stop()
		if err := <-ended; err != nil {
			t.Errorf("%s: %v", c.name, err)
		}
		check(t, log.Close())
		if text, _ := os.ReadFile(c.log); t.Failed() {
			t.Logf("%s, started %d times:\n%s", c.name, c.starts, text[max(0, len(text)-4000):])
		}
	})
}

func (c *container) supervise(log *os.File) error {
	if c.enter != nil {
		if err := c.enter(); err != nil {
			return err
		}
	}
	for {
		command := c.command()
		command.Stdout, command.Stderr = log, log
		command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		if started, err := c.spawn(command); !started {
			return err
		}
		_ = command.Wait() // the log says why it ended
		time.Sleep(restartDelay)
	}
}

func (c *container) spawn(command *exec.Cmd) (started bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return false, nil
	}
	err = command.Start()
	c.process = command.Process
	c.starts++
	return err == nil, err
}

// kill sends SIGKILL, and reports whether a process was running.
func (c *container) kill() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.process != nil && c.process.Kill() == nil
}

func (c *container) timesStarted() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.starts
}

func (c *container) stop() {
	c.mu.Lock()
	c.stopped = true
	c.mu.Unlock()
	c.kill()
}

// enterPod gives the calling thread a pod's view, because Numaflow's paths and ports are constants.
// The pod's folder becomes /var, and its network is a loopback of its own on which only JetStream answers.
func enterPod(t testing.TB, dir, jetStream string) error {
	if err := unix.Unshare(unix.CLONE_NEWNS | unix.CLONE_NEWNET); err != nil {
		return fmt.Errorf("making a pod's namespaces, which make test-numaflow arranges the right to: %w", err)
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	if err := unix.Mount(dir, "/var", "", unix.MS_BIND, ""); err != nil {
		return err
	}
	if output, err := exec.Command("ip", "link", "set", "lo", "up").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	if jetStream == "" {
		return nil
	}
	listener, err := net.Listen("tcp", jetStream)
	if err != nil {
		return err
	}
	t.Cleanup(func() { _ = listener.Close() })
	go relay(listener, jetStream)
	return nil
}

// relay passes a pod's connections on to the same address outside it.
func relay(listener net.Listener, address string) {
	pour := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // either side may be killed
		_ = to.Close()
	}
	for {
		inside, err := listener.Accept()
		if err != nil {
			return
		}
		outside, err := net.Dial("tcp", address)
		if err != nil {
			_ = inside.Close()
			continue
		}
		go pour(inside, outside)
		go pour(outside, inside)
	}
}
