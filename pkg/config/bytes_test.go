package config_test

import (
	"testing"

	"github.com/numastash/numastash/pkg/config"
)

func TestUnescape(t *testing.T) {
	for written, want := range map[string]string{
		`a\tb\r\n`: "a\tb\r\n", `\\n`: `\n`, `\0`: "\x00", `\x00\x1f\xff`: "\x00\x1f\xff", `\`: `\`, `\|é\x1`: `\|é\x1`,
	} {
		if got := config.Unescape(written); got != want {
			t.Errorf("%s gives %q, want %q", written, got, want)
		}
	}
}
