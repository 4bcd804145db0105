package cef

import (
	"errors"
	"math"
	"net/netip"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/plugins/internal/cef"
)

// No error quotes its value, which a later step may be meant to hide.
var (
	errNotInteger = errors.New("is not an integer of 64 bits")
	errNotNumber  = errors.New("is not a number")
	errNotBoolean = errors.New("is neither true nor false")
	errNotAddress = errors.New("is not an IP address")
	errNotMAC     = errors.New("is not a MAC address")
)

func readInteger(arena *event.Arena, text string) (*event.Value, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	switch {
	case err != nil:
		return nil, errNotInteger
	case cef.IsDigit(text[0]) && text[0] != '0':
		return arena.NewNumber(text), nil
	default:
		return arena.NewInt(n), nil
	}
}

func readDecimal(arena *event.Arena, text string) (*event.Value, error) {
	if v := arena.NewNumber(text); v != nil {
		return v, nil
	}
	f, err := strconv.ParseFloat(text, 64) // such as .5 or +1
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return nil, errNotNumber
	}
	return arena.NewFloat(f), nil
}

func readBoolean(arena *event.Arena, text string) (*event.Value, error) {
	if isTrue := strings.EqualFold(text, "true"); isTrue || strings.EqualFold(text, "false") {
		return arena.NewBool(isTrue), nil
	}
	return nil, errNotBoolean
}

// readAddress gives each address one format, so that equal ones compare equal.
func readAddress(arena *event.Arena, text string) (*event.Value, error) {
	address, err := netip.ParseAddr(text)
	if err != nil {
		return nil, errNotAddress
	}
	if !address.Is4() {
		text = arena.Build(address.AppendTo)
	}
	return arena.NewString(text), nil
}

// readMAC is not net.ParseMAC, which allocates.
func readMAC(arena *event.Arena, text string) (*event.Value, error) {
	digits := 0
	text = arena.Build(func(dst []byte) []byte {
		for i := range len(text) {
			switch c := text[i]; {
			case cef.IsDigit(c) || c|0x20-'a' < 6:
				if digits > 0 && digits%2 == 0 {
					dst = append(dst, ':')
				}
				dst, digits = append(dst, c|0x20), digits+1
			case digits%2 == 1 || c != ':' && c != '-' && c != '.':
				digits = 0
				return dst
			}
		}
		return dst
	})
	if digits != 12 && digits != 16 {
		return nil, errNotMAC
	}
	return arena.NewString(text), nil
}

// infer leaves as text what is more likely a name than an amount: 007, 12e34, twenty digits.
func infer(arena *event.Arena, text string) *event.Value {
	if v, err := readBoolean(arena, text); err == nil {
		return v
	}
	if v := plainNumber(arena, text); v != nil {
		return v
	}
	return arena.NewString(text)
}

func plainNumber(arena *event.Arena, text string) *event.Value {
	v := arena.NewNumber(text)
	if v == nil || strings.Contains(text, "e") || strings.Contains(text, "E") {
		return nil
	}
	if !strings.Contains(text, ".") {
		v, _ = readInteger(arena, text) // nil if it is too long
	}
	return v
}
