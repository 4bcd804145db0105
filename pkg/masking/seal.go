package masking

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// A sealed event is {"sealed":{"version":1,"data":<base64>}}. Its data is a nonce and the AES-256-GCM
// ciphertext of a line of JSON, which is [Contents], and the payload's bytes.
const version = 1

type envelope struct {
	Sealed struct {
		Version int    `json:"version"`
		Data    []byte `json:"data"`
	} `json:"sealed"`
}

// Contents is what a sealed event holds.
type Contents struct {
	Reason   string          `json:"reason"`
	Keys     []string        `json:"keys,omitempty"`
	Metadata json.RawMessage `json:"metadata,omitempty"`
	Payload  []byte          `json:"-"`
}

// newAEAD derives a key of its own, since the node's is used for hashes or fields too.
func newAEAD(key []byte) cipher.AEAD {
	derived, _ := hkdf.Key(sha256.New, key, nil, "numastash sealed event 1", 32) // these fail only for other sizes
	block, _ := aes.NewCipher(derived)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// Seal returns the payload of a sealed event.
func Seal(key []byte, c Contents) []byte {
	if !json.Valid(c.Metadata) { // only another program can have sent that
		c.Metadata = nil
	}
	head, _ := json.Marshal(c) // texts and valid JSON always encode
	var e envelope
	e.Sealed.Version, e.Sealed.Data = version, newAEAD(key).Seal(nil, nil, slices.Concat(head, []byte("\n"), c.Payload), nil)
	payload, _ := json.Marshal(e)
	return payload
}

// Unseal opens a sealed event with one of the keys. For any other payload it returns nil.
func Unseal(keys [][]byte, payload []byte) (*Contents, error) {
	var e envelope
	if json.Unmarshal(payload, &e) != nil || e.Sealed.Data == nil {
		return nil, nil //nolint:nilerr,nilnil // it is not sealed
	}
	if e.Sealed.Version != version {
		return nil, fmt.Errorf("it is sealed in version %d of the format, and this release reads version %d", e.Sealed.Version, version)
	}
	for _, key := range keys {
		if plain, err := newAEAD(key).Open(nil, nil, e.Sealed.Data, nil); err == nil {
			head, rest, _ := bytes.Cut(plain, []byte("\n"))
			c := &Contents{Payload: rest}
			return c, json.Unmarshal(head, c)
		}
	}
	return nil, errors.New("it was sealed with another key, or is damaged")
}
