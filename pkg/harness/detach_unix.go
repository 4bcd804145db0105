//go:build unix && !linux

package harness

import "syscall"

// detached keeps Ctrl-C from the node, which must serve until the run has drained.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
