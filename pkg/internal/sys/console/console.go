// Package console keeps some lines of status at the foot of a terminal while other output scrolls past it.
package console

import (
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// Console is a process's standard output and error.
type Console struct {
	// Stdout and Stderr write above the status. Stderr is for people, so it spells out control characters.
	Stdout, Stderr io.Writer

	terminal *os.File // nil unless standard error is one
	mu       sync.Mutex
	status   []string
	shown    bool
	midLine  bool // the last output left the cursor on its line
}

// New returns the console of two files.
func New(stdout, stderr *os.File) *Console {
	c := &Console{Stdout: stdout, Stderr: printing{stderr}}
	if !IsTerminal(stderr) {
		return c
	}
	c.terminal, c.Stderr = stderr, printing{aboveStatus{c, stderr}}
	if IsTerminal(stdout) {
		c.Stdout = aboveStatus{c, stdout}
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

// IsPipe reports whether another program reads the file.
func IsPipe(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}

// HasTerminal reports whether a status can be shown.
func (c *Console) HasTerminal() bool {
	return c.terminal != nil
}

// Status shows lines in place of the last ones, cut to the terminal's size. Without lines
// it erases them, and without a terminal it does nothing.
func (c *Console) Status(lines ...string) {
	if c.terminal == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status = lines
	c.show(lines)
}

const (
	// The space is for tmux, which copies the screen into its history when that is erased from its first cell.
	eraseBelow = "\r \x1b[J\r"
	cursorUp   = "\x1b[A"
)

// show leaves the cursor at the start of the lines, so that they can be erased even if a resize has wrapped them.
func (c *Console) show(lines []string) {
	if c.midLine || c.isInBackground() {
		return
	}
	lines = c.fit(lines)
	if c.shown || len(lines) > 0 {
		text := eraseBelow + strings.Join(lines, "\r\n") + strings.Repeat(cursorUp, max(len(lines)-1, 0)) + "\r"
		_, _ = io.WriteString(c.terminal, text) // there is nowhere to report it
	}
	c.shown = len(lines) > 0
}

// isInBackground reports whether the terminal belongs to another job, such as the shell.
func (c *Console) isInBackground() bool {
	group, err := unix.IoctlGetInt(int(c.terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group != unix.Getpgrp()
}

// fit leaves the last column and one row free, so that no line wraps or scrolls out of reach.
func (c *Console) fit(lines []string) (fitted []string) {
	width, height, err := term.GetSize(int(c.terminal.Fd()))
	if err != nil || width == 0 || height == 0 {
		width, height = 80, 24
	}
	for _, line := range lines[:min(len(lines), height-1)] {
		runes := []rune(Printable(line))
		fitted = append(fitted, string(runes[:min(len(runes), width-1)]))
	}
	return fitted
}

type aboveStatus struct {
	console *Console
	file    *os.File
}

func (a aboveStatus) Write(p []byte) (int, error) {
	c := a.console
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shown {
		c.show(nil)
	}
	if len(p) > 0 {
		c.midLine = p[len(p)-1] != '\n'
	}
	if len(c.status) > 0 {
		defer c.show(c.status)
	}
	return a.file.Write(p)
}
