package file

import (
	"cmp"
	"slices"

	"github.com/numastash/numastash/pkg/codec"
)

// linkRotations is for a codec whose records may begin in one of a log's files and end in the next. It tells each file its successor.
func linkRotations(queue []*followed) {
	byLog := map[string][]*followed{}
	for _, file := range queue {
		byLog[file.log()] = append(byLog[file.log()], file)
	}
	for _, files := range byLog {
		slices.SortStableFunc(files, byDateInName)
		var next *followed
		for _, file := range slices.Backward(files) {
			file.successor = next
			if file.Size == 0 || file.Finished && isCompressed(file.Path) { // the time of compression may put it among later files
				continue
			}
			next = nil
			if file.isUnread() {
				next = file
			}
		}
	}
	for i, file := range queue {
		files := byLog[file.log()]
		queue[i], byLog[file.log()] = files[0], files[1:]
	}
}

// byDateInName knows better than the files' times, since the kubelet gives a file a new one when it compresses it.
func byDateInName(a, b *followed) int {
	if a.Log == "" || b.Log == "" || rotationCount(a.Path) != 0 || rotationCount(b.Path) != 0 {
		return 0
	}
	return cmp.Compare(a.Path, b.Path)
}

func (file *followed) isUnread() bool {
	return file.Position == codec.Position{} && file.Skipped == 0 && !file.Finished
}

// handOver moves the lines that a file's end has left unfinished to the start of its successor.
func (file *followed) handOver(end codec.Position) {
	file.successor.Position.Held, end.Held = end.Held, ""
	file.Position = end
}
