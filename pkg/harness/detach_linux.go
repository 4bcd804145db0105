package harness

import "syscall"

// detached keeps Ctrl-C from the node, which must serve until the run has drained, and ends it with us.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
