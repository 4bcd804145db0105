package regex

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/numastash/numastash/pkg/lang/regex/bytecode"
	"github.com/numastash/numastash/pkg/lang/regex/syntax"
)

func init() {
	regexp2.SetTimeoutCheckPeriod(10 * time.Millisecond)
}

// general is the engine for all of the dialect. It works on decoded characters.
type general struct {
	engine   *regexp2.Regexp
	captures int
}

func newGeneral(tree *syntax.Tree) (*general, error) {
	const slotBytes = 8
	engine, err := regexp2.Compile(tree.Regexp2(), regexp2.OptionMaxBacktrackingStackSize(bytecode.MaxStackBytes/slotBytes))
	if err != nil {
		return nil, fmt.Errorf("the pattern does not compile: %.200w", err)
	}
	engine.MatchTimeout = math.MaxInt64 // none; the library's default is JavaScript's to set
	return &general{engine, len(tree.Names)}, nil
}

// search is as [bytecode.Program.Search].
func (g *general) search(text string, timeout time.Duration, yield func(spans []int32) bool) error {
	s := scratches.Get().(*scratch)
	defer s.release()
	s.engine = *g.engine
	if timeout > 0 {
		s.engine.MatchTimeout = timeout
	}
	offsets := s.decode(text)
	err := s.engine.FindRunesMatches(s.runes, 0, func(view regexp2.MatchView) bool {
		s.spans = s.spans[:0]
		for number := range g.captures {
			switch start, length, tookPart := view.GroupRange(number); {
			case !tookPart:
				s.spans = append(s.spans, -1, -1)
			case offsets == nil:
				s.spans = append(s.spans, int32(start), int32(start+length))
			default:
				s.spans = append(s.spans, offsets[start], offsets[start+length])
			}
		}
		return yield(s.spans)
	})
	switch {
	case errors.Is(err, regexp2.ErrMatchTimeout):
		return ErrTimeout
	case errors.Is(err, regexp2.ErrBacktrackingStackLimit):
		return ErrBacktracking
	default:
		return err
	}
}

// scratch is what one search needs.
type scratch struct {
	engine  regexp2.Regexp // a copy that shares all but its timeout
	runes   []rune
	offsets []int32
	spans   []int32
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// What a huge text needed is not kept for the ordinary ones after it.
const maxKeptRunes = 1 << 18

// decode returns the offset of each character and of the end, or nil where every character is one byte.
func (s *scratch) decode(text string) (offsets []int32) {
	runes, count := slices.Grow(s.runes[:0], len(text))[:len(text)], 0
	for _, r := range text {
		runes[count] = r
		count++
	}
	s.runes = runes[:count]
	if count == len(text) {
		return nil
	}
	s.offsets = slices.Grow(s.offsets[:0], count+1)
	for offset := range text {
		s.offsets = append(s.offsets, int32(offset))
	}
	s.offsets = append(s.offsets, int32(len(text)))
	return s.offsets
}

func (s *scratch) release() {
	if cap(s.runes) <= maxKeptRunes {
		scratches.Put(s)
	}
}
