// Package cipher is the filter that encrypts or decrypts a field.
package cipher

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/masking"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:       "cipher",
	Summary:    "Encrypts or decrypts a field, with a local key or one from Secure Key Manager.",
	Logstash:   []logstash.Import{{Instead: "numastash's cipher filter takes its key in base64, and has two algorithms; set it up by hand"}},
	FailureTag: "_cipherfiltererror",
	MayMask:    true,
}, build)

type settings struct {
	Mode           string        `required:"true" oneof:"encrypt,decrypt" desc:"Whether to encrypt or to decrypt."`
	Source         event.Ref     `default:"message" desc:"The field to read."`
	Target         event.Ref     `desc:"Where the result goes. Without it, the result replaces the source."`
	Optional       bool          `desc:"Whether an event without the source may pass when encrypting. If not, it is sealed."`
	Overwrite      bool          `default:"true" desc:"Whether the result replaces another field that is there. If not, that is a failure."`
	Algorithm      string        `default:"aes-256-cbc" oneof:"aes-256-cbc,aes-256-gcm" desc:"CBC is DataFlow's format. GCM also detects a changed text or a wrong key."`
	IVRandomLength int           `desc:"The bytes of the random IV, which the algorithm fixes: 16 for CBC, 12 for GCM."`
	Key            config.Secret `desc:"A key of 32 bytes, in base64, in place of Secure Key Manager's."`
	managerSettings
}

type filter struct {
	settings
	scheme func(context.Context) (scheme, error)
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	if s.Target.IsZero() {
		s.Target = s.Source
	}
	f := &filter{settings: s}
	var wrongIV, wrongKey error
	if want := ivBytes[s.Algorithm]; setup.Given("IV_RANDOM_LENGTH") && s.IVRandomLength != want {
		wrongIV = config.Wrongf("IV_RANDOM_LENGTH", "must be %d for %s", want, s.Algorithm)
	}
	switch usesManager := s.Appkey != "" || s.KeyID != "" || s.KeyVersion != 0 || s.HasKey(); {
	case usesManager == (s.Key != ""):
		wrongKey = config.Wrongf("KEY", "set either this, or Secure Key Manager's APPKEY, KEY_ID and KEY_VERSION")
	case s.Mode == "encrypt" && s.KeyTimeout > 0:
		wrongKey = config.Wrongf("KEY_TIMEOUT", "is only for decrypting, since an event cannot be sealed without the key")
	case usesManager:
		var m *manager
		m, wrongKey = newManager(s.managerSettings, s.Algorithm, setup)
		f.scheme = m.scheme
	default:
		key, notBase64 := base64.StdEncoding.DecodeString(strings.TrimSpace(string(s.Key)))
		local, err := newScheme(s.Algorithm, key)
		if notBase64 != nil || err != nil {
			wrongKey = config.Wrongf("KEY", "must be %d bytes in base64, as from: openssl rand -base64 %[1]d", keyBytes)
			break
		}
		f.scheme = func(context.Context) (scheme, error) { return local, nil }
		wrongKey = s.CheckTLS(false, "Secure Key Manager in place of KEY")
	}
	if s.Mode == "decrypt" {
		return node.FilterFunc(f.decrypt), errors.Join(wrongIV, wrongKey)
	}
	setup.Traits.Masks, setup.Traits.SealKey = true, f.sealKey
	setup.Traits.Encrypts = setup.Traits.Masks
	return node.FilterFunc(f.encrypt), errors.Join(wrongIV, wrongKey)
}

func (f *filter) sealKey(ctx context.Context) ([]byte, error) {
	s, err := f.scheme(ctx)
	return s.key, err
}

func (f *filter) encrypt(ctx context.Context, e *event.Event) error {
	encrypt := func(e *event.Event, plain *event.Value) (*event.Value, error) {
		s, err := f.scheme(ctx)
		if err != nil {
			return nil, err
		}
		return e.NewString(base64.StdEncoding.EncodeToString(s.seal([]byte(event.ValidText(plain.Text()))))), nil
	}
	source := e.Stored(f.Source)
	results, err := masking.Apply(e, []masking.Rule{{Field: f.Source, Optional: f.Optional, Reversible: true, Hide: encrypt}})
	if err != nil {
		return err
	}
	return f.store(e, source, results)
}

func (f *filter) decrypt(ctx context.Context, e *event.Event) error {
	var results []*event.Value
	_, err := masking.Replace(e, f.Source, func(encrypted *event.Value) (*event.Value, error) {
		s, err := f.scheme(ctx)
		if err != nil {
			return nil, err
		}
		text, err := decrypt(s, encrypted.Text())
		results = append(results, e.NewString(text))
		if !f.Target.Equal(f.Source) {
			return encrypted, err
		}
		return results[len(results)-1], err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", f.Source, err)
	}
	return f.store(e, nil, results)
}

// store follows a change in place. With a target, the source gets back what it had and the target the result.
func (f *filter) store(e *event.Event, source *event.Value, results []*event.Value) error {
	if results == nil {
		return node.ErrSkip
	}
	if f.Target.Equal(f.Source) {
		return nil
	}
	if source != nil {
		_ = e.Set(f.Source, source) // it was there
	}
	if !f.Overwrite && e.Stored(f.Target) != nil {
		return fmt.Errorf("%s is already there", f.Target)
	}
	return e.Set(f.Target, results[0])
}

func decrypt(s scheme, text string) (string, error) {
	sealed, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return "", errors.New("it is not base64")
	}
	plain, ok := s.open(sealed)
	if !ok || !utf8.Valid(plain) { // with a wrong key, CBC's padding is right once in 256 times
		return "", errors.New("it is damaged, or was made with another key or algorithm")
	}
	return string(plain), nil
}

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
