// Package logstash reads Logstash's configuration language. It knows no plugin.
//
// Its errors never quote the text, which may hold passwords.
package logstash

import "github.com/numastash/numastash/pkg/config"

// Config is a pipeline's sections, those of one kind joined in their written order.
type Config struct {
	Inputs, Filters, Outputs []Statement
}

// Statement is a [*Plugin] or a [*Branch].
type Statement interface {
	statement()
}

// Plugin is an input, filter, output or codec with its options, which may repeat.
type Plugin struct {
	At      config.Position
	Name    string
	Options []Entry
}

// Branch is an if. An else if is a branch that stands alone in Else.
type Branch struct {
	At         config.Position
	Condition  string // in the grammar of numastash
	Then, Else []Statement
}

func (*Plugin) statement() {}
func (*Branch) statement() {}

// Entry is an option of a plugin, or an entry of a hash.
type Entry struct {
	At    config.Position
	Name  string
	Value Value
}

// Kind says what a value is.
type Kind int

// The kinds of value.
const (
	String Kind = iota // in quotes, or a bare word
	Number
	List
	Hash
	Codec // a plugin as a value
)

// Value is what follows =>.
type Value struct {
	Kind    Kind
	Text    string  // of a String or Number; a Codec's name
	Items   []Value // of a List
	Entries []Entry // of a Hash; a Codec's options
}
