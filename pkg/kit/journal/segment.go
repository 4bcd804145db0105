package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"regexp"
	"strings"

	"github.com/numastash/numastash/pkg/state"
)

// A segment is one batch: a header in this format, and then the bytes of its pieces, in order.
var segmentFormat = state.Format{Name: "segment", Version: 1}

type header struct {
	Format json.RawMessage `json:"format"`
	Pieces []piece         `json:"pieces"`
}

// piece is whole events that go into one object.
type piece struct {
	Prefix   string `json:"prefix"`
	Length   int    `json:"length"`
	Checksum uint32 `json:"crc32"`

	segment *segment
	offset  int
}

type segment struct {
	name   string
	weight int // what it counts towards the journal's limit
	// waiting counts the pieces that are not uploaded yet. The journal's lock guards it.
	waiting int
}

// A writer's blobs are journal/<writer>.<n>.segment and journal/<writer>.alive.
const (
	folder          = "journal"
	segmentSuffix   = ".segment"
	heartbeatSuffix = ".alive"
)

var blobKey = regexp.MustCompile(`/journal/\d+-[A-Z2-7]{26,}\.(\d{12}\.segment|alive)$`)

// Owns reports whether an object's key is that of any journal's blob.
func Owns(key string) bool {
	return (strings.HasSuffix(key, segmentSuffix) || strings.HasSuffix(key, heartbeatSuffix)) && blobKey.MatchString(key)
}

func segmentName(writer string, n int) string {
	return fmt.Sprintf("%s/%s.%012d%s", folder, writer, n, segmentSuffix)
}

func heartbeatName(writer string) string {
	return folder + "/" + writer + heartbeatSuffix
}

func writerOf(name string) string {
	writer, _, _ := strings.Cut(strings.TrimPrefix(name, folder+"/"), ".")
	return writer
}

// weightOf counts a small segment as a disk's block, which also bounds how many are kept track of.
func weightOf(bytes int) int {
	return max(bytes, 4096)
}

// encode returns the segment that holds these pieces' bytes.
func (h *header) encode(name string, contents [][]byte) ([]byte, error) {
	body, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	data := segmentFormat.Wrap(body)
	h.locate(name, len(data))
	for _, content := range contents {
		data = append(data, content...)
	}
	return data, nil
}

// locate ties the pieces to their segment, and returns its length.
func (h *header) locate(name string, offset int) int {
	s := &segment{name: name, waiting: len(h.Pieces)}
	for i := range h.Pieces {
		h.Pieces[i].segment, h.Pieces[i].offset = s, offset
		offset += h.Pieces[i].Length
	}
	s.weight = weightOf(offset)
	return offset
}

// unreadable is the error for a segment that no retry will read.
type unreadable struct{ error }

// readHeader gives no pieces for a segment that is gone.
func readHeader(ctx context.Context, store state.Store, entry state.Entry) (h header, err error) {
	const usualBytes = 4096
	data, err := store.Read(ctx, entry.Name, 0, min(usualBytes, entry.Size))
	if err != nil {
		return h, ignoreAbsence(err)
	}
	length, err := segmentFormat.Length(data)
	if err != nil {
		return h, unreadable{err}
	}
	if length > len(data) && int64(length) <= entry.Size {
		if data, err = store.Read(ctx, entry.Name, 0, int64(length)); err != nil {
			return h, ignoreAbsence(err)
		}
	}
	body, err := segmentFormat.Unwrap(data)
	if err != nil {
		return h, unreadable{err}
	}
	if json.Unmarshal(body, &h) != nil || len(h.Pieces) == 0 || int64(h.locate(entry.Name, length)) < entry.Size {
		return header{}, unreadable{fmt.Errorf("%w: its header does not describe it", state.ErrDamaged)}
	}
	return h, nil
}

// read gives nothing for a piece whose segment is gone: another replica has uploaded it.
func (p *piece) read(ctx context.Context, store state.Store) ([]byte, error) {
	data, err := store.Read(ctx, p.segment.name, int64(p.offset), int64(p.Length))
	if err != nil {
		return nil, ignoreAbsence(err)
	}
	if len(data) != p.Length || crc32.ChecksumIEEE(data) != p.Checksum {
		return nil, unreadable{fmt.Errorf("%w: the events at byte %d have the wrong length or checksum", state.ErrDamaged, p.offset)}
	}
	return data, nil
}

func ignoreAbsence(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// readAhead reads a few items at once, since a store may be slow to answer, and uses them in order.
func readAhead[Item, Content any](items []Item, read func(Item) (Content, error), use func(Item, Content, error) error) error {
	const window = 4
	type result struct {
		content Content
		err     error
	}
	var coming []chan result
	for i, item := range items {
		for _, next := range items[i+len(coming) : min(i+window, len(items))] {
			done := make(chan result, 1)
			coming = append(coming, done)
			go func() {
				content, err := read(next)
				done <- result{content, err}
			}()
		}
		got := <-coming[0]
		if err := use(item, got.content, got.err); err != nil {
			return err
		}
		coming = coming[1:]
	}
	return nil
}

// Batch is encoded events, by the prefix of the object that each belongs in. The zero Batch is empty.
type Batch struct {
	Groups   []*Group
	byPrefix map[string]*Group
	bytes    int
}

// Group is the events of a batch that have one prefix.
type Group struct {
	Prefix string
	Data   []byte
	// Events are their numbers, as [Batch.Add] got them.
	Events []int
	ends   []int
}

// Add copies an event into the batch.
func (b *Batch) Add(prefix string, number int, encoded []byte) {
	group := b.byPrefix[prefix]
	if group == nil {
		if b.byPrefix == nil {
			b.byPrefix = map[string]*Group{}
		}
		group = &Group{Prefix: prefix}
		b.Groups, b.byPrefix[prefix] = append(b.Groups, group), group
	}
	group.Data = append(group.Data, encoded...)
	group.Events, group.ends = append(group.Events, number), append(group.ends, len(group.Data))
	b.bytes += len(encoded)
}

// A piece is read back whole, so it is kept small.
const maxPieceBytes = 1 << 20

// cut splits the group between events: where an object of that size fills up, given what the open one holds.
func (g *Group) cut(held, size int) (pieces [][]byte) {
	var start, end int
	for _, next := range g.ends {
		length := next - end
		overflows := size > 0 && held+length > size
		if end > start && (overflows || next-start > maxPieceBytes) {
			pieces, start = append(pieces, g.Data[start:end]), end
		}
		if overflows {
			held = 0
		}
		held, end = held+length, next
	}
	return append(pieces, g.Data[start:])
}
