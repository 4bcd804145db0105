// Package console keeps a status line at the foot of a terminal while other output scrolls past it.
package console

import (
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// Console is a process's standard output and error.
type Console struct {
	// Stdout and Stderr erase the status line before they write. Stderr is for people, so it spells out control characters.
	Stdout, Stderr io.Writer

	terminal *os.File // nil unless standard error is one
	mu       sync.Mutex
	shown    bool
	midLine  bool // the last output left the cursor on its line
}

// New returns the console of two files.
func New(stdout, stderr *os.File) *Console {
	c := &Console{Stdout: stdout, Stderr: printing{stderr}}
	if !IsTerminal(stderr) {
		return c
	}
	c.terminal, c.Stderr = stderr, printing{erasing{c, stderr}}
	if IsTerminal(stdout) {
		c.Stdout = erasing{c, stdout}
	}
	return c
}

// IsTerminal reports whether a person sees the file, or types it.
func IsTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// IsClosed reports whether a standard stream was closed when the process started. Go then opens /dev/null
// in its place, for reading and writing; a shell's >/dev/null opens it only for writing.
func IsClosed(file *os.File) bool {
	info, err := file.Stat()
	null, nullErr := os.Stat(os.DevNull)
	if err != nil || nullErr != nil || !os.SameFile(info, null) {
		return err != nil
	}
	flags, err := unix.FcntlInt(file.Fd(), unix.F_GETFL, 0)
	return err == nil && flags&unix.O_ACCMODE == unix.O_RDWR
}

// Status shows a line in place of the last one, cut to the terminal's width. An empty line
// erases it. Without a terminal it does nothing.
func (c *Console) Status(line string) {
	if c.terminal == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if width, _, err := term.GetSize(int(c.terminal.Fd())); err == nil && width > 0 && len([]rune(line)) >= width {
		line = string([]rune(line)[:width-1])
	}
	if !c.midLine {
		c.show(Printable(line))
	}
}

func (c *Console) show(line string) {
	const eraseLine = "\r\x1b[K"
	if c.shown || line != "" {
		_, _ = io.WriteString(c.terminal, eraseLine+line) // there is nowhere to report it
	}
	c.shown = line != ""
}

type erasing struct {
	console *Console
	file    *os.File
}

func (e erasing) Write(p []byte) (int, error) {
	e.console.mu.Lock()
	defer e.console.mu.Unlock()
	e.console.show("")
	if len(p) > 0 {
		e.console.midLine = p[len(p)-1] != '\n'
	}
	return e.file.Write(p)
}
