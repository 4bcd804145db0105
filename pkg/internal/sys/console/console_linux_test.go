package console

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestOutputScrollsAboveTheStatus(t *testing.T) {
	t.Setenv("TERM", "xterm")
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer func() { _ = screen.Close() }()
	fd := int(screen.Fd())
	number, numberErr := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	err = errors.Join(numberErr, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0), unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 3, Col: 5}))
	terminal, openErr := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err := errors.Join(err, openErr); err != nil {
		t.Fatal(err)
	}
	c := New(terminal, terminal)
	c.Status("too wide", "b", "too low")
	fmt.Fprint(c.Stdout, "half")
	c.Status("c", "d")
	fmt.Fprint(c.Stdout, " a line\n")
	c.Status()
	fmt.Fprint(c.Stderr, "end\n")
	_ = terminal.Close()
	written, _ := io.ReadAll(screen) // a closed terminal ends with an error
	got := strings.NewReplacer(eraseBelow, "<erase>", cursorUp, "<up>", "\r", "").Replace(string(written))
	if want := "<erase>too \nb<up><erase>half a line\n<erase>c\nd<up><erase>end\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
