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
		slices.SortFunc(files, func(a, b *followed) int { return cmp.Or(liveLast(a, b), cmp.Compare(a.serial, b.serial)) })
		var next *followed
		for _, file := range slices.Backward(files) {
			file.successor = next
			if file.Size == 0 || file.Finished { // it has no lines to take or to give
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

// byAge orders a log's files that were found together. Their serial numbers keep that order when their names and times change.
func byAge(a, b *followed) int {
	return cmp.Or(liveLast(a, b), byDateInName(a, b), oldestFirst(a.entry(), b.entry()))
}

func liveLast(a, b *followed) int {
	switch {
	case a.isLive() == b.isLive():
		return 0
	case a.isLive():
		return 1
	default:
		return -1
	}
}

func (file *followed) isLive() bool {
	return file.Log == "" && file.place == current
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
