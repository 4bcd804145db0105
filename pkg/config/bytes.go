package config

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
)

// Unescape reads a separator or the like as people type it: \n, \r, \t, \0, \\ and \xNN are escapes,
// as are the others that Go has for one byte. Any other backslash stays.
func Unescape(text string) string {
	unescaped, _ := unescape(text) // the error names a backslash that stayed
	return unescaped
}

func unescape(text string) (_ string, stray error) {
	var unescaped []byte
	for text != "" {
		char, isRune, rest, err := strconv.UnquoteChar(text, 0)
		switch {
		case text[0] != '\\' || len(text) == 1:
			char, rest = rune(text[0]), text[1:]
		case err != nil && text[1] == '0':
			char, rest = 0, text[2:]
		case err != nil || isRune:
			stray = cmp.Or(stray, fmt.Errorf(`%.4s is no escape: write \n, \r, \t, \\ or \xNN`, text))
			char, rest = '\\', text[1:]
		}
		unescaped, text = append(unescaped, byte(char)), rest
	}
	return string(unescaped), stray
}

// Bytes is a setting that is a text of any bytes, with the escapes of [Unescape] and no other backslash.
type Bytes struct {
	Text string
}

// UnmarshalText reads the setting.
func (b *Bytes) UnmarshalText(text []byte) (err error) {
	if len(text) == 0 {
		return errors.New("is empty")
	}
	b.Text, err = unescape(string(text))
	return err
}

// Syntax names the type in the reference pages.
func (Bytes) Syntax() string { return "bytes" }
