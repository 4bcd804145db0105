package cef

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/numastash/numastash/pkg/event"
)

// reference names a schema by subject and version, or else by id.
type reference struct {
	subject, version string
	id               uint32
}

func (r reference) String() string {
	if r.subject == "" {
		return fmt.Sprint("schema ", r.id)
	}
	return fmt.Sprintf("subject %q, version %s,", r.subject, r.version)
}

func checkVersion(version string) error {
	if version == "latest" {
		return nil
	}
	if n, err := strconv.ParseUint(version, 10, 31); err != nil || n == 0 {
		return fmt.Errorf("the version %.20q is neither a number from 1 nor latest", version)
	}
	return nil
}

// referenceOf returns the text without the reference, if that is in it.
func (r *registry) referenceOf(e *event.Event, text string) (ref reference, rest string, err error) {
	if r.SchemaName.String() == "" {
		if len(text) < 5 || text[0] != 0 {
			return ref, text, errors.New("it does not start with a schema's id; without one, set SCHEMA_NAME")
		}
		return reference{id: binary.BigEndian.Uint32([]byte(text[1:5]))}, text[5:], nil
	}
	if ref.subject, err = r.SchemaName.Resolve(e, nil); err != nil {
		return ref, text, fmt.Errorf("SCHEMA_NAME: %w", err)
	}
	// A server would refuse these with a status that looks like an outage, or read them as another path.
	if strings.Trim(ref.subject, ". ") == "" || len(ref.subject) > 255 || !utf8.ValidString(ref.subject) || strings.ContainsFunc(ref.subject, unicode.IsControl) {
		return ref, text, fmt.Errorf("%.60q cannot be a subject", ref.subject)
	}
	if ref.version, err = r.SchemaVersion.Resolve(e, nil); err != nil {
		return ref, text, fmt.Errorf("SCHEMA_VERSION: %w", err)
	}
	return ref, text, checkVersion(ref.version)
}
