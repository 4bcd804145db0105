package jq

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/gojq"
	"github.com/itchyny/timefmt-go"

	"github.com/numastash/numastash/plugins/internal/script"
)

// functions are what the expression and the prelude can call beside jq's own.
func (m *machine) functions() []gojq.CompilerOption {
	return []gojq.CompilerOption{
		gojq.WithFunction("fetch", 1, 2, m.fetch),
		gojq.WithFunction("debug", 0, 0, m.debug),
		gojq.WithFunction("stderr", 0, 0, m.debug),
		gojq.WithFunction("_now", 0, 0, m.now),
		gojq.WithFunction("_strptime", 1, 1, strptime),
		gojq.WithFunction("_check_repeat", 2, 2, m.checkRepeat),
		gojq.WithFunction("_to_entries", 0, 0, toEntries),
		gojq.WithFunction("_from_entries", 0, 0, fromEntries),
		gojq.WithFunction("_without", 1, 1, without),
		gojq.WithFunction("_check_size", 0, 0, m.checkSize),
		gojq.WithFunction("_check_reach", 1, 1, m.checkReach),
	}
}

func (m *machine) debug(input any, _ []any) any {
	m.show("jq debug", input)
	return input
}

func (m *machine) now(any, []any) any {
	return float64(m.Now.UnixMicro()) / 1e6
}

// strptime differs from gojq's in that it does not look a zone's name up on the host.
func strptime(input any, args []any) any {
	text, isText := input.(string)
	format, isFormat := args[0].(string)
	if !isText || !isFormat {
		return errors.New("strptime needs a string as its input and as its format")
	}
	t, err := timefmt.ParseInLocation(text, format, time.UTC)
	if err != nil {
		return fmt.Errorf("strptime: %w", err)
	}
	if zone, _ := t.Zone(); !slices.Contains([]string{"", "UTC", "UT", "GMT", "Z"}, zone) && !strings.Contains(format, "%z") {
		return fmt.Errorf("strptime: the offset of the zone %.10q is unknown; the date filter reads such names", zone)
	}
	t = t.UTC()
	seconds := float64(t.Second()) + float64(t.Nanosecond())/1e9
	return []any{t.Year(), int(t.Month()) - 1, t.Day(), t.Hour(), t.Minute(), seconds, int(t.Weekday()), t.YearDay() - 1}
}

func (m *machine) checkRepeat(input any, factors []any) any {
	for i, factor := range factors {
		if text, isText := factor.(string); isText {
			count, _ := gojq.ToFloat64(factors[1-i])
			switch bytes := count * float64(len(text)); {
			case bytes > float64(m.MaxRecordBytes):
				return tooLarge("a repeated string", m.MaxRecordBytes)
			case bytes > script.TrialInputBytes && m.outgrow != nil:
				m.outgrow()
			}
		}
	}
	return input
}

func (m *machine) checkSize(input any, _ []any) any {
	m.rounds++
	if m.outgrow != nil && (m.rounds > script.TrialInputBytes || roomAfter(input, script.TrialInputBytes) < 0) {
		m.outgrow()
	}
	return input
}

// roomAfter takes about a value's bytes from the room, and stops once there is none.
func roomAfter(v any, room int) int {
	switch v := v.(type) {
	case string:
		room -= len(v)
	case *big.Int:
		room -= v.BitLen() / 3
	case []any:
		for i := 0; i < len(v) && room >= 0; i++ {
			room = roomAfter(v[i], room-1)
		}
	case map[string]any:
		for key, field := range v {
			if room = roomAfter(field, room-len(key)-1); room < 0 {
				break
			}
		}
	}
	return room
}

// jq fills an array with nulls up to the index that is set.
const maxPadding = 100_000

func (m *machine) checkReach(input any, args []any) any {
	path, _ := args[0].([]any)
	if len(path) > m.Limits.Depth {
		return m.Limits.TooDeep()
	}
	at, padding := input, 0
	for _, step := range path {
		object, _ := at.(map[string]any)
		array, _ := at.([]any)
		if key, isKey := step.(string); isKey {
			at = object[key]
		} else if index, isIndex := gojq.ToInt(step); isIndex {
			if index < 0 {
				index += len(array)
			}
			if 0 <= index && index < len(array) {
				at = array[index]
				continue
			}
			at = nil
			padding += min(max(index, 0), len(array)+maxPadding+1) - len(array)
			if padding > maxPadding {
				return fmt.Errorf("cannot set an element more than %d past the end of an array; for a key, use tostring", maxPadding)
			}
		}
	}
	if padding > script.TrialInputBytes && m.outgrow != nil {
		m.outgrow()
	}
	return input
}
