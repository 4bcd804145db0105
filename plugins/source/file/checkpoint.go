package file

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/numastash/numastash/pkg/state"
)

const positionVersion = 2

// position is what the checkpoint holds. In version 1 it was only the list of files.
type position struct {
	Version int `json:"version"`
	// Since is when the source first started, in nanoseconds. What was rotated away before is not its business.
	Since    int64        `json:"since"`
	Files    []fileOffset `json:"files"`
	Versions versions     `json:"versions"`
	// AtStart stands in for Files until the first survey is saved, so that a kill and a rotation before that lose nothing.
	AtStart []fileOffset `json:"at_start,omitempty"`
}

func (s *source) Origin() string {
	return fmt.Sprint(slices.Sorted(slices.Values(s.Path)))
}

func (s *source) Restore(stored json.RawMessage) error {
	var p position
	if json.Unmarshal(stored, &p.Files) == nil {
		p.migrate(s.since)
	} else if json.Unmarshal(stored, &p) != nil || p.Version == 0 {
		return fmt.Errorf("%w: it holds no list of files", state.ErrDamaged)
	}
	if p.Version > positionVersion {
		return fmt.Errorf("its list of files has version %d, and this binary knows only up to %d: use a newer one", p.Version, positionVersion)
	}
	s.since, s.versions, s.isRestored = p.Since, p.Versions, true
	s.atStart = slices.DeleteFunc(p.AtStart, s.hasBeenExcluded)
	for serial, b := range slices.DeleteFunc(p.Files, s.hasBeenExcluded) {
		s.acknowledged[serial] = b
	}
	return nil
}

// migrate completes a position of version 1. That forgot a rotated file once it was read, so only later ones are new.
func (p *position) migrate(now int64) {
	for i := range p.Files {
		b := &p.Files[i]
		p.Since = max(p.Since, b.Modified)
		if b.Checksum != 0 {
			b.Checked = min(b.Size, checkedBytes)
		}
	}
	if p.Since == 0 || p.Since > now {
		p.Since = now
	}
}

func (s *source) Position() (json.RawMessage, error) {
	if !s.isRestored && !s.isSaved { // the first save comes before Read
		s.isSaved, s.atStart = true, s.unreadLogs()
	}
	p := position{Version: positionVersion, Since: s.since, Versions: s.versions, AtStart: s.atStart}
	for _, serial := range slices.Sorted(maps.Keys(s.acknowledged)) {
		p.Files = append(p.Files, s.acknowledged[serial])
	}
	return json.Marshal(p)
}

// unreadLogs returns a file offset for each matching file that has not been rotated, and notes the others.
func (s *source) unreadLogs() (offsets []fileOffset) {
	s.rotatedAtStart = map[entry]bool{}
	paths, _ := s.wantedPaths() // the first survey reports all errors
	for _, e := range regularFiles(paths) {
		if unrotatedNames(filepath.Base(e.path)) != nil {
			s.rotatedAtStart[e] = true
			continue
		}
		if handle, err := e.open(); err == nil {
			sum, _ := digest(handle, e.Size)
			closeFile(handle)
			b := fileOffset{identity: e.identity, Path: e.path, stamp: e.stamp, Digest: sum}
			s.skipIfOld(&b, true)
			offsets = append(offsets, b)
		}
	}
	// A link may lead to a file that is listed already.
	slices.SortStableFunc(offsets, func(a, b fileOffset) int { return cmp.Compare(a.Inode, b.Inode) })
	return slices.CompactFunc(offsets, func(a, b fileOffset) bool { return a.identity == b.identity })
}

// acknowledge moves the position. Only the callbacks of acknowledgements call it.
func (s *source) acknowledge(serial int, b fileOffset) {
	s.acknowledged[serial] = b
	s.versions.use(b.Version)
}
