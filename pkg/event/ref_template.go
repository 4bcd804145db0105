package event

import (
	"errors"
	"fmt"
	"strings"
)

// RefTemplate is a field reference that may hold placeholders, such as field_%{kind}.
// Its brackets are those that were written: what fills a placeholder stays inside one name.
type RefTemplate struct {
	template Template
	constant Ref
	names    []Template
}

// UnmarshalText makes RefTemplate a type of setting.
func (r *RefTemplate) UnmarshalText(text []byte) error {
	if err := r.template.UnmarshalText(text); err != nil {
		return err
	}
	if r.template.IsConstant() {
		return r.constant.UnmarshalText(text)
	}
	const gap = "\x00" // stands for a placeholder, whose own brackets are not the reference's
	var outline strings.Builder
	for _, p := range r.template.parts() {
		outline.WriteString(p.before)
		if p.placeholder != "" {
			outline.WriteString(gap)
		}
	}
	ref, err := ParseRef(outline.String())
	if err != nil || strings.Contains(string(text), gap) {
		return fmt.Errorf("%.100q is not a field reference: write name or [outer][inner], with each placeholder inside a name", text)
	}
	parts := r.template.parts()
	for _, name := range ref.Keys() {
		for ; strings.Contains(name, gap); parts = parts[1:] {
			name = strings.Replace(name, gap, parts[0].placeholder, 1)
		}
		template, _ := ParseTemplate(name) // its placeholders have been parsed above
		r.names = append(r.names, template)
	}
	return nil
}

// Syntax names the type in the reference pages.
func (RefTemplate) Syntax() string { return "field" }

// String returns the reference as it was written.
func (r *RefTemplate) String() string {
	return r.template.text
}

// Ref returns the field that the template names for an event.
func (r *RefTemplate) Ref(e *Event) (Ref, error) {
	if r.names == nil {
		return r.constant, nil
	}
	return r.fill(e)
}

func (r *RefTemplate) fill(e *Event) (Ref, error) {
	keys := make([]string, len(r.names))
	for i, name := range r.names {
		if keys[i] = name.Render(e); keys[i] == "" {
			return Ref{}, errors.New("a field's name is empty")
		}
	}
	if keys[0] == metadataKey && !r.names[0].IsConstant() {
		return Ref{}, fmt.Errorf("a placeholder cannot name %s", metadataKey)
	}
	return Path(keys...), nil
}
