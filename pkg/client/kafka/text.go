package kafka

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

const binaryMark = "numastash:base64:"

// ToText formats a key or a header as the UTF-8 that Numaflow needs.
func ToText(data []byte) string {
	if text := string(data); utf8.ValidString(text) && !strings.HasPrefix(text, binaryMark) {
		return text
	}
	return binaryMark + base64.StdEncoding.EncodeToString(data)
}

// FromText is the reverse of [ToText].
func FromText(text string) []byte {
	if encoded, marked := strings.CutPrefix(text, binaryMark); marked {
		if data, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			return data
		}
	}
	return []byte(text)
}
