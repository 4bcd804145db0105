// Package cipher is the filter that encrypts or decrypts a field.
package cipher

import (
	"context"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

//go:embed doc.md
var doc string

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:        "cipher",
	Summary:     "Encrypts or decrypts a field, with a local key or one from Secure Key Manager.",
	Doc:         doc,
	FailureTag:  "_cipherfiltererror",
	KeepsFields: true,
}, build)

type settings struct {
	Mode           string        `required:"true" oneof:"encrypt,decrypt" desc:"Which way."`
	Source         event.Ref     `default:"message" desc:"The field to read."`
	Target         event.Ref     `desc:"Where the result goes. Without it, the result replaces the source."`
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
	case usesManager:
		var m *manager
		m, wrongKey = newManager(s.managerSettings, s.Algorithm, setup)
		f.scheme = m.scheme
	default:
		key, notBase64 := base64.StdEncoding.DecodeString(strings.TrimSpace(string(s.Key)))
		local, err := newScheme(s.Algorithm, key)
		if notBase64 != nil || err != nil {
			wrongKey = config.Wrongf("KEY", "must be %d bytes in base64, as from: openssl rand -base64 %[1]d", keyBytes)
		}
		f.scheme = func(context.Context) (scheme, error) { return local, nil }
	}
	return f, errors.Join(wrongIV, wrongKey)
}

func (f *filter) Conceals() []event.Ref {
	if f.Mode == "decrypt" {
		return nil
	}
	return []event.Ref{f.Source}
}

func (f *filter) Apply(ctx context.Context, e *event.Event) error {
	source := e.Stored(f.Source)
	text := source.Text()
	if source.Kind() == event.Null || text == "" {
		return node.ErrSkip
	}
	if !f.Overwrite && !f.Target.Equal(f.Source) && e.Stored(f.Target) != nil {
		return fmt.Errorf("%s is already there", f.Target)
	}
	s, err := f.scheme(ctx)
	if err != nil {
		return err
	}
	if f.Mode == "encrypt" {
		text = base64.StdEncoding.EncodeToString(s.seal([]byte(event.ValidText(text))))
	} else if text, err = decrypt(s, text); err != nil {
		return fmt.Errorf("%s: %w", f.Source, err)
	}
	if f.Mode == "encrypt" && f.Target.Equal(f.Source) {
		return e.Overwrite(f.Target, e.NewString(text))
	}
	return e.Set(f.Target, e.NewString(text))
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
