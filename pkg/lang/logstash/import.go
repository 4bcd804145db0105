package logstash

// Import says how one of Logstash's plugins becomes a node. A node without one stands for the
// plugin of its own name, with the options of the same names.
type Import struct {
	Name string // Logstash's name, where it is not the node's
	// Instead marks a plugin that only shares the node's name, and says what to do about it.
	Instead string
	Renamed map[string]string // Logstash's name of an option, to the node's
	// Codec is an output's default codec in Logstash. For an input it is what the plain codec comes
	// to: line if the input cuts lines itself, else plain. It is empty if the plugin uses no codec.
	Codec string
	// Fields are what an input adds to each event.
	Fields []Field
	// Destination is the option of a sink that may take its value from the event.
	Destination string
	// Split, if set, makes several inputs of one that does what takes a source each.
	Split func(*Plugin) []*Plugin
	// IsCodec, if set, reports whether a filter does what here only the codec of its name can.
	IsCodec func(*Plugin) bool
	// Rewrite does what the fields above cannot say. It runs after them.
	Rewrite func(*Draft)
}

// Field is one that an input adds. One under [@metadata] is added only if the configuration reads it.
type Field struct {
	Name, ECSName string
	Value         string // a template, or [PodName]
}

// PodName is the value of a [Field] that holds the host's name in Logstash.
const PodName = "${HOSTNAME}"
