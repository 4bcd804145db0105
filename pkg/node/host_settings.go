package node

import (
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/timefmt"
)

// General is the settings of the binary itself, under the prefix NUMASTASH_.
type General struct {
	LogLevel         string              `default:"info" oneof:"debug,info,warn,error" desc:"The lowest level of messages to log."`
	LogFormat        string              `default:"text" oneof:"text,json" desc:"The format of the log, which goes to standard error."`
	MetricsAddr      string              `desc:"Where to serve Prometheus metrics at /metrics, such as :9090. Without it none are kept."`
	Now              Clock               `desc:"Fixes the clock at an ISO 8601 time, for tests and replays."`
	Timezone         timefmt.Zone        `default:"UTC" desc:"The time zone of executionTime, and of a time in a setting that gives no offset."`
	MaxMessageBytes  int                 `default:"1048576" min:"4096" desc:"The size of the largest message that fits a buffer between vertices. A larger event is split into parts, which numastash reassemble joins."`
	PackEvents       int                 `default:"1" min:"1" max:"10000" desc:"How many events a source may put into one message on a cluster. Such packs cost far less than single events."`
	EdgeTags         config.List[string] `desc:"The tags that the edges from a filter's vertex ask for, or [] for none. Only these then part the events of a pack, where otherwise every tag does."`
	MaxRecordBytes   int                 `default:"67108864" min:"1" desc:"The longest line, value or file that is read as one event."`
	MaxDepth         int                 `default:"256" min:"1" desc:"How deeply JSON may nest."`
	MaxValues        int                 `default:"1000000" min:"1" desc:"The most values that parsing one text, such as JSON or XML, may give."`
	MaxOutputs       int                 `default:"100000" min:"1" desc:"How many events one event may become in a vertex."`
	MaxFuture        time.Duration       `default:"24h" desc:"How far ahead of the present an event time may lie. A later one is a failure, since it would close every window."`
	GiveUpAfter      time.Duration       `unit:"s" desc:"How long a filter waits for a server that is down before the run ends. It replaces the command's own limit, and does not apply in a pod."`
	ECSCompatibility string              `default:"disabled" oneof:"disabled,v1,v8" desc:"With v1 or v8, nodes that have the option ECS_COMPATIBILITY follow the Elastic Common Schema, as in Logstash 8."`
	FileRoot         string              `desc:"A folder in which pattern files, dictionaries, scripts and the like are looked for first. run puts a container's ConfigMaps there."`
	GeoipDir         string              `desc:"The folder in which a geoip filter without a DATABASE finds one."`
	WorkingFolder    string              `desc:"In a pod, the folder at which relative paths start. It is made if it is missing."`
	ExpandVariables  bool                `desc:"Whether ${NAME} and ${NAME:default} in a node's options are read from its environment, as in a chain's steps."`
	Vertex           string              `desc:"The name of the node's vertex in checkpoints, ids, dead letters and metrics, in place of Numaflow's. With it, those stay the same when the pipeline changes its shape."`
	SocketDir        string              `desc:"The folder of the SDK's sockets, in place of Numaflow's /var/run/numaflow."`
}

// The variables of some of those settings.
const (
	EdgeTags      = "NUMASTASH_EDGE_TAGS"
	PackEvents    = "NUMASTASH_PACK_EVENTS"
	VertexName    = "NUMASTASH_VERTEX"
	WorkingFolder = "NUMASTASH_WORKING_FOLDER"
)

// LoadGeneral reads the binary's settings. Beside an error, each wrong one has its default.
func LoadGeneral(variables *config.Variables) (General, error) {
	scope := variables.Scope("numastash")
	general := config.Load[General](scope)
	return general, scope.Close()
}

// BufferLimit returns the size of the largest message that may go into a buffer.
func (g General) BufferLimit() int {
	return min(g.MaxMessageBytes, MaxSocketBytes)
}

// Limits returns the bounds on one event.
func (g General) Limits() event.Limits {
	return event.Limits{Depth: g.MaxDepth, Outputs: g.MaxOutputs, Values: g.MaxValues}
}

// Clock is the real clock, unless a setting has fixed it.
type Clock struct {
	fixed time.Time
}

// UnmarshalText fixes the clock.
func (c *Clock) UnmarshalText(text []byte) (err error) {
	c.fixed, err = timefmt.ParseISO(string(text), time.UTC)
	return err
}

// Syntax names the type in the reference pages.
func (Clock) Syntax() string { return "time" }

// Now returns the time, in the whole milliseconds that events are written with.
func (c Clock) Now() time.Time {
	if c.fixed.IsZero() {
		return time.Now().UTC().Truncate(time.Millisecond)
	}
	return c.fixed
}
