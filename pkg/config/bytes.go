package config

import (
	"errors"
	"fmt"
	"strconv"
)

// Bytes is a setting that is a text of any bytes, in which \n, \r, \t, \\ and \xNN are escapes.
type Bytes struct {
	Text string
}

// UnmarshalText reads the setting.
func (b *Bytes) UnmarshalText(text []byte) error {
	var unescaped []byte
	for rest := string(text); rest != ""; {
		if rest[0] != '\\' || len(rest) == 1 {
			unescaped, rest = append(unescaped, rest[0]), rest[1:]
			continue
		}
		char, isRune, after, err := strconv.UnquoteChar(rest, 0)
		if err != nil || isRune {
			return fmt.Errorf(`%.4s is no escape: write \n, \r, \t, \\ or \xNN`, rest)
		}
		unescaped, rest = append(unescaped, byte(char)), after
	}
	b.Text = string(unescaped)
	if b.Text == "" {
		return errors.New("is empty")
	}
	return nil
}

// Syntax names the type in the reference pages.
func (Bytes) Syntax() string { return "bytes" }
