package logstash

import (
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
)

// Draft is a plugin while its options are rewritten into a node's. An option that is left at the
// end must be one of the node's.
type Draft struct {
	Importer
	At      config.Position
	Name    string
	Title   string // "the file input"
	Options []Option
	ECS     bool // pipeline.ecs_compatibility; see [Draft.UsesECS]
	Paths   Paths
	// Patterns are the folders of pattern files that Logstash loads without a patterns_dir.
	Patterns []string

	NoState    bool // the source is to keep no position
	FallsBack  bool // what the sink rejects goes to the pod's log
	ParsesJSON bool // an event may bring a @metadata of its own
	IsLeftOut  bool // the filter does nothing, and gets no step
}

// Importer is what a [Draft] asks of the import as a whole.
type Importer interface {
	Notef(at config.Position, format string, args ...any)
	Errorf(at config.Position, format string, args ...any)
	// Hide makes an option come from the Secret. One of the type config.Secret does so anyway.
	Hide(name string)
	// HideEntries does that for some of the values in a map. A note calls each what, and its key.
	HideEntries(name, what string, isSecret func(key, value string) bool)
}

// Option is an option of a [Draft].
type Option struct {
	Entry
	Written string // its name in the configuration

	IsListText bool // its text is a list already, and is not to become an item of one
	IsPublic   bool // it is no secret, whatever its type
}

// Find returns an option, or nil.
func (d *Draft) Find(name string) *Option {
	if i := slices.IndexFunc(d.Options, func(o Option) bool { return o.Name == name }); i >= 0 {
		return &d.Options[i]
	}
	return nil
}

// Text returns an option's text, or "".
func (d *Draft) Text(name string) string {
	if o := d.Find(name); o != nil {
		return o.Value.Text
	}
	return ""
}

// Take removes an option and returns it, or nil.
func (d *Draft) Take(name string) *Option {
	o := d.Find(name)
	if o == nil {
		return nil
	}
	taken := *o
	d.Options = slices.DeleteFunc(d.Options, func(o Option) bool { return o.Name == name })
	return &taken
}

// Choose removes an option that decides what is written, and refuses any value but the choices.
// Without the option, the first choice holds.
func (d *Draft) Choose(name string, choices ...string) string {
	o := d.Take(name)
	if o == nil {
		return choices[0]
	}
	choice := d.Settle(o, o.Value.Text)
	if !slices.Contains(choices, choice) {
		d.Refuse(o, "is supported only as "+strings.Join(choices, " or "))
	}
	return choice
}

// Settle gives the variables in an option's text their defaults, where the import itself needs the value.
func (d *Draft) Settle(o *Option, text string) string {
	settled := WithDefaults(text)
	if settled != text {
		d.Notef(o.At, "%s: %s is imported with its variable's default, and no longer reads that variable", d.Title, o.Written)
	}
	return settled
}

// TakeBool is [Draft.Choose] for a boolean that is false by default.
func (d *Draft) TakeBool(name string) bool {
	return d.Choose(name, "false", "true") == "true"
}

// Default gives a value to an option that is not there.
func (d *Draft) Default(name, value string) {
	if d.Find(name) == nil {
		d.Options = append(d.Options, Option{Entry: Entry{At: d.At, Name: name, Value: Value{Text: value}}, Written: name})
	}
}

// Rename gives an option another name, unless that is taken.
func (d *Draft) Rename(from, to string) {
	if o := d.Find(from); o != nil && d.Find(to) == nil {
		o.Name = to
	}
}

// Ignore removes options that change no event, and says why.
func (d *Draft) Ignore(why string, names ...string) {
	for _, name := range names {
		if o := d.Take(name); o != nil {
			d.Notef(o.At, "%s: %s is left out: %s", d.Title, o.Written, why)
		}
	}
}

// Unsupported refuses options, with what to do instead.
func (d *Draft) Unsupported(advice string, names ...string) {
	for _, name := range names {
		if o := d.Take(name); o != nil {
			d.Refuse(o, "is not supported: "+advice)
		}
	}
}

// Refuse reports an error in an option.
func (d *Draft) Refuse(o *Option, why string) {
	d.Errorf(o.At, "%s: %s %s", d.Title, o.Written, why)
}

// Note tells the user where the node differs from the plugin.
func (d *Draft) Note(message string) {
	d.Notef(d.At, "%s: %s", d.Title, message)
}

// UsesECS reports whether the plugin writes the fields of the Elastic Common Schema.
func (d *Draft) UsesECS() bool {
	if d.Find("ecs_compatibility") != nil {
		d.ECS = d.Choose("ecs_compatibility", "disabled", "v1", "v8") != "disabled"
	}
	return d.ECS
}

// KeepPosition says whether a source keeps its position, or starts afresh each time.
func (d *Draft) KeepPosition(keeps bool) {
	d.NoState = !keeps
	if keeps {
		d.Note("Logstash's position is not carried over; for run to keep its own, pass --state DIR")
	}
}

// KeepSincedb is [Draft.KeepPosition] for an input that has the option sincedb_path.
func (d *Draft) KeepSincedb() {
	path := strings.ToLower(d.Text("sincedb_path"))
	discards := path == "/dev/null" || path == "nul"
	if discards {
		d.Take("sincedb_path")
	}
	d.Ignore("the position is kept under STATE_URL", "sincedb_path")
	d.KeepPosition(!discards)
}

// DefaultFormat is how Logstash writes an event as text.
const DefaultFormat = "%{@timestamp} %{host} %{message}"

// WriteText gives a codec that writes text Logstash's default format.
func (d *Draft) WriteText() {
	d.Default("format", DefaultFormat)
	d.Choose("charset", "UTF-8")
}
