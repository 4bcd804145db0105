// Package wire names the places in a Numaflow pod: its containers' roles, and their sockets.
package wire

import "path/filepath"

// Role is a container's place in a vertex. Its value is that of NUMAFLOW_UD_CONTAINER_TYPE.
type Role string

// The roles.
const (
	Source        Role = "udsource"
	Transformer   Role = "transformer"
	Map           Role = "udf"
	Sink          Role = "udsink"
	FallbackSink  Role = "fb-udsink"
	OnSuccessSink Role = "ons-udsink"
)

// Endpoint is a place at which a server listens.
type Endpoint struct{ socket, server string }

var roleEndpoints = map[Role]Endpoint{
	Source:        {"source", "sourcer"},
	Transformer:   {"sourcetransform", "sourcetransformer"},
	Map:           {"map", "mapper"},
	Sink:          {"sink", "sinker"},
	FallbackSink:  {"fb-sink", "fb-sinker"},
	OnSuccessSink: {"ons-sink", "ons-sinker"},
}

// A reduce container has the role [Map]. Numaflow chooses among these by the vertex's window.
var (
	Reduce        = Endpoint{"reduce", "reducer"}
	ReduceStream  = Endpoint{"reducestream", "reducestreamer"}
	SessionReduce = Endpoint{"sessionreduce", "sessionreducer"}
)

// Endpoint returns where the role is served.
func (r Role) Endpoint() Endpoint {
	return roleEndpoints[r]
}

// Socket returns the path of the endpoint's socket.
func (e Endpoint) Socket(dir string) string {
	return filepath.Join(dir, e.socket+".sock")
}

// InfoFile returns the path at which the endpoint's server describes itself.
func (e Endpoint) InfoFile(dir string) string {
	return filepath.Join(dir, e.server+"-server-info")
}
