package footprint

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// ReleaseBinary unmaps the binary's pages. Start-up touches a little of every node and driver, and most of
// that is never needed again; the rest comes back from the page cache. Failing to do so does no harm.
func ReleaseBinary() {
	executable, _ := os.Executable()
	report, _ := os.ReadFile("/proc/self/smaps")
	var start, end uintptr
	var isBinary bool
	for line := range strings.Lines(string(report)) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &start, &end)
			isBinary = err == nil && !strings.Contains(fields[1], "w") && strings.HasSuffix(line, " "+executable+"\n")
		case isBinary && fields[0] == "Anonymous:" && fields[1] == "0": // what a loader or debugger has written would be lost
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_DONTNEED)
		}
	}
}
