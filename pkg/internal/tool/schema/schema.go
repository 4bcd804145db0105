// Package schema writes the JSON Schemas by which an editor completes and checks pipelines and their tests.
package schema

import (
	"encoding/json"

	"github.com/numastash/numastash/pkg/internal/tool/pipetest"
)

// schema is the part of JSON Schema that is used here.
type schema struct {
	Dialect     string          `json:"$schema,omitempty"`
	Ref         string          `json:"$ref,omitempty"`
	Title       string          `json:"title,omitempty"`
	Description string          `json:"description,omitempty"`
	Type        []string        `json:"type,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`

	Enum    []json.RawMessage `json:"enum,omitempty"`
	Pattern string            `json:"pattern,omitempty"`
	// PatternError is what yaml-language-server shows in place of the pattern.
	PatternError string  `json:"patternErrorMessage,omitempty"`
	Items        *schema `json:"items,omitempty"`

	Properties map[string]*schema `json:"properties,omitempty"`
	// AdditionalProperties is false or a schema. Editors name the key only for false.
	AdditionalProperties any                `json:"additionalProperties,omitempty"`
	Required             []string           `json:"required,omitempty"`
	MinProperties        int                `json:"minProperties,omitempty"`
	MaxProperties        int                `json:"maxProperties,omitempty"`
	Dependencies         map[string]*schema `json:"dependencies,omitempty"`

	AllOf []*schema `json:"allOf,omitempty"`
	AnyOf []*schema `json:"anyOf,omitempty"`
	If    *schema   `json:"if,omitempty"`
	Then  *schema   `json:"then,omitempty"`
	Else  *schema   `json:"else,omitempty"`

	Definitions map[string]*schema `json:"definitions,omitempty"`
}

// Tests returns the schema of test files.
func Tests() []byte {
	root := ofType(pipetest.FileType())
	root.Required = []string{"tests"}
	return root.document("Tests of a numastash pipeline")
}

// document uses draft 7, the latest that all editors know.
func (s *schema) document(title string) []byte {
	s.Dialect, s.Title = "http://json-schema.org/draft-07/schema#", title
	return append(marshal(s), '\n')
}

func marshal(value any) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // the values were made here
	}
	return text
}

func object(properties map[string]*schema) *schema {
	return &schema{Type: []string{"object"}, Properties: properties, AdditionalProperties: false}
}

func mapOf(value *schema) *schema {
	return &schema{Type: []string{"object"}, AdditionalProperties: value}
}

func arrayOf(item *schema) *schema {
	return &schema{Type: []string{"array"}, Items: item}
}

func ref(definition string) *schema {
	return &schema{Ref: "#/definitions/" + definition}
}

func anyOf(choices ...*schema) *schema {
	return &schema{AnyOf: choices}
}

// orNull lets a key be left empty.
func (s *schema) orNull() *schema {
	switch {
	case s.Type != nil:
		s.Type = append(s.Type, "null")
	case s.AnyOf != nil:
		s.AnyOf = append(s.AnyOf, &schema{Type: []string{"null"}})
	}
	return s
}

func (s *schema) described(description string) *schema {
	s.Description = description
	return s
}
