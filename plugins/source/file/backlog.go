package file

import (
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/node"
)

// watched is a file as the last survey found it, for the metrics.
type watched struct {
	entry
	mayGrow bool
	readTo  *atomic.Int64
}

// publishBacklog lists the files that have unread bytes, or may get some before the next survey.
func (f *follower) publishBacklog() {
	var files []watched
	for _, file := range f.files {
		from := file.Size
		if !file.Finished && file.readIn == untried {
			from = max(file.Position.Restart, file.Skipped)
		}
		file.readTo = nil
		if mayGrow := f.mayGrow(file); file.place != missing && (from < file.Size || mayGrow) {
			file.readTo = new(atomic.Int64)
			file.readTo.Store(from)
			files = append(files, watched{file.entry(), mayGrow, file.readTo})
		}
	}
	f.backlog.Store(&files)
}

// measureBacklog looks at the sizes anew, because there is no survey while the pipeline holds the source up.
func (f *follower) measureBacklog() (unread node.Unread) {
	for _, file := range *f.backlog.Load() {
		size, readTo := file.Size, file.readTo.Load()
		if written := time.Unix(0, file.Modified); readTo < size && (unread.Since.IsZero() || written.Before(unread.Since)) {
			unread.Since = written
		}
		if file.mayGrow {
			if now, err := stat(file.path); err == nil && now.identity == file.identity {
				size = now.Size
			}
		}
		unread.Bytes += max(0, size-readTo)
	}
	return unread
}
