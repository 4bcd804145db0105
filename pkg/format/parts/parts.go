// Package parts cuts a message that is too large for a buffer into parts, and joins them again.
//
// A part is {"oversize":{"id":…,"index":…,"count":…},"data":<base64>}. The id is the start of the
// payload's SHA-256, so a redelivered message gives the same parts and a joined one can be checked.
package parts

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"

	"github.com/numastash/numastash/pkg/event"
)

// Tag is the failure tag of a part.
const Tag = "_oversize"

// MinLimit is the smallest limit that leaves room for data in a part.
const MinLimit = 4096

const (
	prefix        = `{"oversize":{"id":"`
	maxFrameBytes = 160
	idBytes       = 16
)

var frame = regexp.MustCompile(`^\{"oversize":\{"id":"[0-9a-f]{32}","index":\d+,"count":\d+\},"data":"`)

// Tags returns the Numaflow tags of a part.
func Tags() []string {
	return []string{Tag, event.FailureLabel}
}

// Is reports whether a payload is a part as [Split] writes it.
func Is(payload []byte) bool {
	if !bytes.HasPrefix(payload, []byte(prefix)) {
		return false
	}
	data, closed := bytes.CutSuffix(payload[len(frame.Find(payload[:min(len(payload), maxFrameBytes)])):], []byte(`"}`))
	return closed && bytes.IndexByte(data, '"') < 0
}

// IsLater reports whether a payload is a part, but not the first of its event.
func IsLater(payload []byte) bool {
	return Is(payload) && !bytes.Contains(frame.Find(payload), []byte(`"index":0,`))
}

// Split appends the parts of m, none larger than limit. They keep its keys and metadata,
// unless those would take half of each. Headers stay whatever their size, as Numaflow copies them.
func Split(dst []event.Message, m event.Message, limit int) []event.Message {
	payload := m.Payload
	m.Payload, m.Tags, m.SourceTags = nil, Tags(), nil
	if m.Size() > limit/2 {
		m.Keys, m.Metadata, m.Foreign = nil, nil, nil
	}
	capacity := base64.StdEncoding.DecodedLen(max(limit-m.Size()-maxFrameBytes, MinLimit/4))
	pieces := [][]byte{nil}
	if len(payload) > 0 {
		// Even pieces make the cuts follow from the id and the count, whatever room the keys left.
		count := (len(payload) + capacity - 1) / capacity
		pieces = slices.Collect(slices.Chunk(payload, (len(payload)+count-1)/count))
	}
	id, whole := identify(payload), m.ID
	for index, piece := range pieces {
		part := make([]byte, 0, maxFrameBytes+base64.StdEncoding.EncodedLen(len(piece)))
		part = fmt.Appendf(part, `%s%s","index":%d,"count":%d},"data":"`, prefix, id, index, len(pieces))
		m.Payload = append(base64.StdEncoding.AppendEncode(part, piece), `"}`...)
		m.ID = whole.Extend(uint64(index))
		dst = append(dst, m)
	}
	return dst
}

func identify(payload []byte) string {
	sum := sha256.Sum256(payload)
	return hex.EncodeToString(sum[:idBytes])
}
