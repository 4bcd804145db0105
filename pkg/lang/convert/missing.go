package convert

import (
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

// Missing is the setting that every node embeds which gives values their types.
type Missing struct {
	NullValues config.List[string] `desc:"The texts that stand for a missing value, such as N/A, in any letter case. They become null where a type other than string is wanted."`
}

// IsMissing reports whether a text is one of the null values.
func (m *Missing) IsMissing(text string) bool {
	for _, null := range m.NullValues {
		if strings.EqualFold(strings.TrimSpace(text), null) {
			return true
		}
	}
	return false
}

// Nullable returns a conversion that gives null for the null values.
func (m *Missing) Nullable(t Type) Type {
	if len(m.NullValues) == 0 || t.isString {
		return t
	}
	return Type{Convert: func(arena *event.Arena, v *event.Value) (*event.Value, error) {
		if v.IsScalar() && m.IsMissing(v.Text()) {
			return arena.NewNull(), nil
		}
		return t.Convert(arena, v)
	}}
}
