package syslog

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// timestamp is a message's time, in ISO 8601 or as in "Mar  4 05:06:07", to which some add a year, a fraction or a zone.
type timestamp struct {
	text     string
	isISO    bool
	second   bsdSecond
	fraction string
}

type bsdSecond struct {
	month, day, year, clock, zone string
}

// clone lets go of the buffer that the message lies in, of which each connection would otherwise keep a second.
func (s *bsdSecond) clone() bsdSecond {
	return bsdSecond{strings.Clone(s.month), strings.Clone(s.day), strings.Clone(s.year), strings.Clone(s.clock), strings.Clone(s.zone)}
}

func looksISO(word string) bool {
	return len(word) >= len("2006-01-02T15:04:05") && countDigits(word) == 4 && word[4] == '-' && word[10] == 'T'
}

// cutTimestamp returns no text if there is none.
func cutTimestamp(text string) (t timestamp, rest string) {
	first, rest := cutWord(text)
	if looksISO(first) {
		return timestamp{text: strings.TrimSuffix(first, ":"), isISO: true}, rest
	}
	t.second.month = first
	t.second.day, rest = cutWord(rest)
	t.second.year, rest = cutYear(rest)
	rest = skipSpaces(rest)
	const clockBytes = len("15:04:05")
	isDay := t.second.day != "" && len(t.second.day) <= 2 && countDigits(t.second.day) == len(t.second.day)
	if !isDay || len(rest) < clockBytes || countDigits(rest) != 2 || rest[2] != ':' || rest[5] != ':' {
		return timestamp{}, text
	}
	t.second.clock, rest = rest[:clockBytes], rest[clockBytes:]
	if digits, hasFraction := strings.CutPrefix(rest, "."); hasFraction {
		t.fraction, rest = digits[:countDigits(digits)], digits[countDigits(digits):]
	}
	if t.second.year == "" {
		t.second.year, rest = cutYear(rest)
	}
	// A zone looks like a program, but for the mnemonic that follows it in Cisco's messages.
	if word, after := cutWord(rest); strings.HasPrefix(after, "%") && len(word) > 2 && isZone(word) {
		t.second.zone, rest = word[:len(word)-1], rest[len(rest)-len(after)-len(": "):]
	}
	t.text = text[:len(text)-len(rest)]
	return t, rest
}

func isZone(word string) bool {
	return strings.TrimLeft(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ":"
}

func cutYear(text string) (year, rest string) {
	rest = skipSpaces(text)
	if countDigits(rest) == 4 && strings.HasPrefix(rest, "20") && (len(rest) == 4 || rest[4] == ' ' || rest[4] == ':') {
		return rest[:4], rest[4:]
	}
	return "", text
}

// clock turns timestamps into times. It remembers the last second, since a sender's messages mostly share it.
type clock struct {
	context  timefmt.Context
	last     bsdSecond
	lastAt   time.Time
	lastText string
}

// By whether there is a year, and a zone.
var bsdParsers = [2][2]timefmt.Parser{
	{mustParser("MMM d HH:mm:ss"), mustParser("MMM d HH:mm:ss z")},
	{mustParser("yyyy MMM d HH:mm:ss"), mustParser("yyyy MMM d HH:mm:ss z")},
}

func mustParser(layout string) timefmt.Parser {
	parser, err := timefmt.NewParser(layout)
	if err != nil {
		panic(err)
	}
	return parser
}

// format returns the time as @timestamp has it.
func (c *clock) format(arena *event.Arena, t *timestamp) (string, error) {
	if t.isISO {
		at, err := timefmt.ParseISO(t.text, c.context.Zone)
		if err != nil {
			return "", err
		}
		return arena.NewTime(at).Text(), nil
	}
	if s := &t.second; *s != c.last {
		text := strings.TrimSpace(strings.Join([]string{s.year, s.month, s.day, s.clock, s.zone}, " "))
		at, err := bsdParsers[min(len(s.year), 1)][min(len(s.zone), 1)](text, c.context)
		if err != nil {
			return "", fmt.Errorf("%.40q is no time: %w", t.text, err)
		}
		c.last, c.lastAt, c.lastText = s.clone(), at, string(timefmt.AppendISO(nil, at))
	}
	if t.fraction == "" {
		return c.lastText, nil
	}
	nanoseconds, _ := strconv.Atoi((t.fraction + "000000000")[:9]) // they are digits
	return arena.NewTime(c.lastAt.Add(time.Duration(nanoseconds))).Text(), nil
}
