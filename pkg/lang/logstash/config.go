// Package logstash reads Logstash's configuration language. It knows no plugin.
//
// Its errors never quote the text, which may hold passwords.
package logstash

import (
	"slices"

	"github.com/numastash/numastash/pkg/config"
)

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

// Option returns the value of an option, or the zero Value.
func (p *Plugin) Option(name string) Value {
	for _, entry := range Merge(p.Options) {
		if entry.Name == name {
			return entry.Value
		}
	}
	return Value{}
}

// With returns a copy in which an option has another value.
func (p *Plugin) With(name string, value Value) *Plugin {
	options := slices.DeleteFunc(slices.Clone(p.Options), func(entry Entry) bool { return entry.Name == name })
	return &Plugin{At: p.At, Name: p.Name, Options: append(options, Entry{At: p.At, Name: name, Value: value})}
}

// Plugins gives those of some statements, in whatever branch they stand.
func Plugins(statements []Statement) (plugins []*Plugin) {
	for _, statement := range statements {
		switch s := statement.(type) {
		case *Plugin:
			plugins = append(plugins, s)
		case *Branch:
			plugins = append(append(plugins, Plugins(s.Then)...), Plugins(s.Else)...)
		}
	}
	return plugins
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

// Merge joins the entries of one name as Logstash does: hashes into one, and other values into a list.
func Merge(entries []Entry) []Entry {
	var merged []Entry
	seen := map[string]int{}
	for _, entry := range entries {
		i, repeats := seen[entry.Name]
		if !repeats {
			entry.Value.Items, entry.Value.Entries = slices.Clip(entry.Value.Items), slices.Clip(entry.Value.Entries)
			seen[entry.Name] = len(merged)
			merged = append(merged, entry)
			continue
		}
		switch earlier, later := &merged[i].Value, entry.Value; {
		case earlier.Kind == Hash && later.AsHash().Kind == Hash:
			earlier.Entries = append(earlier.Entries, later.AsHash().Entries...)
		case earlier.Kind == List && later.Kind == Hash && earlier.AsHash().Kind == Hash:
			*earlier = Value{Kind: Hash, Entries: append(earlier.AsHash().Entries, later.Entries...)}
		case earlier.Kind > Number || later.Kind > Number || earlier.Text != later.Text:
			*earlier = Value{Kind: List, Items: append(earlier.AsList(), later.AsList()...)}
		}
	}
	for i := range merged {
		if value := &merged[i].Value; value.Kind == Hash {
			value.Entries = Merge(value.Entries)
		}
	}
	return merged
}

// AsList returns a list's items, or any other value as the only one.
func (v Value) AsList() []Value {
	if v.Kind == List {
		return v.Items
	}
	return []Value{v}
}

// AsHash reads a flat list of pairs as a hash. It leaves anything else as it is.
func (v Value) AsHash() Value {
	if v.Kind != List || len(v.Items)%2 != 0 {
		return v
	}
	var pairs []Entry
	for pair := range slices.Chunk(v.Items, 2) {
		if pair[0].Kind > Number {
			return v
		}
		pairs = append(pairs, Entry{Name: pair[0].Text, Value: pair[1]})
	}
	return Value{Kind: Hash, Entries: Merge(pairs)}
}

// MapTexts returns a copy in which each text or number is replaced. Its key is that of the nearest entry around it, or "".
func (v Value) MapTexts(replace func(key string, text Value) Value) Value {
	return v.mapTexts("", replace)
}

func (v Value) mapTexts(key string, replace func(key string, text Value) Value) Value {
	if v.Kind <= Number {
		return replace(key, v)
	}
	v.Items, v.Entries = slices.Clone(v.Items), slices.Clone(v.Entries)
	for i, item := range v.Items {
		v.Items[i] = item.mapTexts(key, replace)
	}
	for i, e := range v.Entries {
		v.Entries[i].Value = e.Value.mapTexts(e.Name, replace)
	}
	return v
}
