package script

import (
	"encoding/gob"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"
)

const (
	workerVariable  = "NUMASTASH_SCRIPT_WORKER"
	pastMemoryLimit = "past the memory limit"
	maxStackBytes   = 32 << 20
	watchInterval   = 5 * time.Millisecond
	maxIdleBytes    = 64 << 20
)

// Log writes a line with one attribute to the node's log.
type Log func(message, key, value string)

// Serve never returns in a process that was started as one of these workers, and does nothing in any other.
// A language calls it from init, so that custom binaries and tests need no code for it.
func (ws *Workers[Job, Result]) Serve(do func(Job, Log) (Result, error)) {
	if os.Getenv(workerVariable) != ws.Language {
		return
	}
	time.Local = time.UTC
	signal.Ignore(syscall.SIGTERM) // a service manager sends it to all, while the node still has events to finish
	debug.SetMaxStack(maxStackBytes)
	encoder := gob.NewEncoder(os.Stdout)
	send := func(v any) {
		if encoder.Encode(v) != nil {
			os.Exit(1)
		}
	}
	log := func(message, key, value string) { send(reply[Result]{Log: &logLine{message, key, value}}) }
	send(true)
	node, requests := os.Getppid(), gob.NewDecoder(os.Stdin)
	for {
		var asked request[Job]
		if requests.Decode(&asked) != nil { // the node has ended
			os.Exit(0)
		}
		ended := make(chan struct{})
		watcher := time.AfterFunc(watchInterval, func() { watch(asked.MemoryBytes, node, ended) })
		result, err := do(asked.Job, log)
		wasWatched := !watcher.Stop()
		close(ended)
		end := reply[Result]{Result: result}
		if err != nil {
			end.Failed, end.Reason = true, err.Error()
		}
		send(end)
		if wasWatched && memoryInUse() > maxIdleBytes {
			debug.FreeOSMemory()
		}
	}
}

// watch ends the process if it passes the limit, or its node ends. Memory counts from when it is asked for,
// so one huge value is noticed before much of it is written.
func watch(limit, node int, ended <-chan struct{}) {
	debug.SetMemoryLimit(int64(limit / 4 * 3)) // so that garbage does not count
	ticks := time.Tick(watchInterval)
	for {
		select {
		case <-ended:
			return
		default:
		}
		if memoryInUse() > limit || os.Getppid() != node {
			_, _ = os.Stderr.WriteString(pastMemoryLimit) // the node may be gone
			os.Exit(1)
		}
		<-ticks
	}
}

func memoryInUse() int {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
