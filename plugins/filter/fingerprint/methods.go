package fingerprint

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/google/uuid"
	"github.com/twmb/murmur3"

	"github.com/numastash/numastash/pkg/event"
)

type method func(*event.Arena, *event.Value) (*event.Value, error)

var digests = map[string]func() hash.Hash{"sha1": sha1.New, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New, "md5": md5.New}

func (s *settings) newMethod() (method, error) {
	switch digest := digests[s.Method]; {
	case digest != nil:
		return s.digest(digest), nil
	case s.Method == "ipv4_network":
		return network(string(s.Key))
	case s.Key != "":
		return nil, fmt.Errorf("is not used by %s; sha256 takes one", s.Method)
	default:
		keyless := map[string]method{"murmur3": s.murmur32, "murmur3_128": s.murmur128, "uuid": random, "punctuation": punctuation}
		return keyless[s.Method], nil
	}
}

func (s *settings) encode(arena *event.Arena, sum []byte) *event.Value {
	return arena.NewString(arena.Build(func(dst []byte) []byte {
		if s.Base64encode {
			return base64.StdEncoding.AppendEncode(dst, sum)
		}
		return hex.AppendEncode(dst, sum)
	}))
}

func (s *settings) digest(plain func() hash.Hash) method {
	hashes := sync.Pool{New: func() any {
		if s.Key == "" {
			return plain()
		}
		return hmac.New(plain, []byte(s.Key))
	}}
	return func(arena *event.Arena, v *event.Value) (*event.Value, error) {
		h := hashes.Get().(hash.Hash)
		defer hashes.Put(h)
		h.Reset()
		h.Write(textOf(arena, v))
		return s.encode(arena, arena.BuildBytes(h.Sum)), nil
	}
}

// murmurInput gives an integer as its bytes: eight, or four if it may be and is that short.
func murmurInput(arena *event.Arena, v *event.Value, mayBeShort bool) []byte {
	if v.Kind() == event.Number {
		if n, err := strconv.ParseInt(v.Text(), 10, 64); err == nil {
			data := binary.LittleEndian.AppendUint64(nil, uint64(n))
			if mayBeShort && n == int64(int32(n)) {
				return data[:4]
			}
			return data
		}
	}
	return textOf(arena, v)
}

func (s *settings) murmur32(arena *event.Arena, v *event.Value) (*event.Value, error) {
	sum := murmur3.Sum32(murmurInput(arena, v, false))
	if s.Base64encode {
		return s.encode(arena, binary.LittleEndian.AppendUint32(nil, sum)), nil
	}
	return arena.NewInt(int64(sum)), nil
}

func (s *settings) murmur128(arena *event.Arena, v *event.Value) (*event.Value, error) {
	const seed = 2 // Logstash's
	low, high := murmur3.SeedSum128(seed, seed, murmurInput(arena, v, true))
	return s.encode(arena, binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, low), high)), nil
}

func random(arena *event.Arena, _ *event.Value) (*event.Value, error) {
	return arena.NewString(uuid.NewString()), nil
}

func punctuation(arena *event.Arena, v *event.Value) (*event.Value, error) {
	return arena.NewString(strings.Map(func(r rune) rune {
		if unicode.IsPunct(r) || unicode.IsSymbol(r) {
			return r
		}
		return -1
	}, v.Text())), nil
}

func network(key string) (method, error) {
	bits, err := strconv.Atoi(key)
	if err != nil || bits < 0 || bits > 128 {
		return nil, errors.New("must be the length of a prefix for ipv4_network, such as 24")
	}
	return func(arena *event.Arena, v *event.Value) (*event.Value, error) {
		address, err := netip.ParseAddr(strings.TrimSpace(v.Text()))
		if err != nil {
			return nil, errors.New("the value is not an IP address")
		}
		prefix, err := address.Unmap().Prefix(bits)
		return arena.NewString(prefix.Addr().String()), err
	}, nil
}

func textOf(arena *event.Arena, v *event.Value) []byte {
	return arena.BuildBytes(func(dst []byte) []byte { return appendText(dst, v) })
}

// appendText writes what Logstash hashes: elements, or sorted keys and their values, with bars between.
func appendText(dst []byte, v *event.Value) []byte {
	switch v.Kind() {
	case event.Absent, event.Null:
	case event.Array:
		for i, element := range v.Elements() {
			dst = appendText(appendBar(dst, i), element)
		}
	case event.Object:
		for i, key := range sortedKeys(v) {
			dst = appendText(append(append(appendBar(dst, i), key...), '|'), v.Field(key))
		}
	default:
		dst = append(dst, v.Text()...)
	}
	return dst
}

func appendBar(dst []byte, position int) []byte {
	if position == 0 {
		return dst
	}
	return append(dst, '|')
}

func sortedKeys(object *event.Value) []string {
	keys := make([]string, 0, object.Len())
	for key := range object.Fields() {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}
