package cipher

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"fmt"
	"slices"
)

const keyBytes = 32

var ivBytes = map[string]int{"aes-256-cbc": aes.BlockSize, "aes-256-gcm": 12}

// scheme is an algorithm with its key. What it seals starts with a random IV.
type scheme struct {
	blockMode
	key []byte
}

type blockMode interface {
	seal(plain []byte) []byte
	open(sealed []byte) (plain []byte, ok bool)
}

func newScheme(algorithm string, key []byte) (scheme, error) {
	if len(key) != keyBytes {
		return scheme{}, fmt.Errorf("the key has %d bytes, not %d", len(key), keyBytes)
	}
	block, err := aes.NewCipher(key)
	if err != nil || algorithm == "aes-256-cbc" {
		return scheme{cbc{block}, key}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return scheme{gcm{aead}, key}, err
}

type gcm struct{ aead cipher.AEAD }

func (g gcm) seal(plain []byte) []byte {
	return g.aead.Seal(nil, nil, plain, nil)
}

func (g gcm) open(sealed []byte) ([]byte, bool) {
	plain, err := g.aead.Open(nil, nil, sealed, nil)
	return plain, err == nil
}

type cbc struct{ block cipher.Block }

func padding(length int) []byte {
	return bytes.Repeat([]byte{byte(length)}, length)
}

func (c cbc) seal(plain []byte) []byte {
	sealed := slices.Concat(make([]byte, aes.BlockSize), plain, padding(aes.BlockSize-len(plain)%aes.BlockSize))
	iv, body := sealed[:aes.BlockSize], sealed[aes.BlockSize:]
	_, _ = rand.Read(iv) // it never fails
	cipher.NewCBCEncrypter(c.block, iv).CryptBlocks(body, body)
	return sealed
}

func (c cbc) open(sealed []byte) ([]byte, bool) {
	if len(sealed) < 2*aes.BlockSize || len(sealed)%aes.BlockSize != 0 {
		return nil, false
	}
	iv, body := sealed[:aes.BlockSize], sealed[aes.BlockSize:]
	cipher.NewCBCDecrypter(c.block, iv).CryptBlocks(body, body)
	length := int(body[len(body)-1])
	plain, isPadded := bytes.CutSuffix(body, padding(length))
	return plain, isPadded && 0 < length && length <= aes.BlockSize
}
