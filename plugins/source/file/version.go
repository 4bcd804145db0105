package file

import (
	"fmt"
	"maps"
	"path/filepath"

	"github.com/cespare/xxhash/v2"
)

// version names a file's content for event ids. It follows from what no rotation changes, the log's
// path and the first line, so it comes out the same where a kill has left no file offset.
type version struct {
	Key uint64 `json:"key"`
	// Generation counts the earlier files with that key, such as exports with one header.
	Generation int `json:"generation,omitempty"`
}

func versionKey(log string, firstLine []byte) uint64 {
	return xxhash.Sum64String(filepath.Clean(log) + "\x00" + string(firstLine))
}

func (v version) String() string {
	return fmt.Sprintf("%016x-%d", v.Key, v.Generation)
}

// versions knows which are taken.
type versions struct {
	// Next is each key's first free generation, and Floor that of any other key.
	Next  map[uint64]int `json:"next,omitempty"`
	Floor int            `json:"floor,omitempty"`
}

func (v *versions) free(key uint64) version {
	return version{key, max(v.Next[key], v.Floor)}
}

func (v *versions) use(taken version) {
	if taken.Key == 0 || taken.Generation < v.free(taken.Key).Generation {
		return
	}
	if v.Next == nil {
		v.Next = map[uint64]int{}
	}
	v.Next[taken.Key] = taken.Generation + 1
}

const spareKeys = 1000

// compact forgets the keys once most are of files that are gone, and starts above all their generations.
func (v *versions) compact(files int) bool {
	if len(v.Next) <= 2*files+spareKeys {
		return false
	}
	for _, generation := range v.Next {
		v.Floor = max(v.Floor, generation)
	}
	v.Next = nil
	return true
}

func (v *versions) clone() versions {
	return versions{maps.Clone(v.Next), v.Floor}
}
