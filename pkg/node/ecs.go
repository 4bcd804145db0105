package node

import "cmp"

// ECS is embedded in the settings of a node that has other names or defaults under the Elastic Common Schema.
type ECS struct {
	ECSCompatibility string `oneof:"disabled,v1,v8" desc:"With v1 or v8, the node follows the Elastic Common Schema, as in Logstash 8. The default is NUMASTASH_ECS_COMPATIBILITY."`
}

// UsesECS reports whether the node's own setting, or else the binary's, asks for the Elastic Common Schema.
func (e ECS) UsesECS(setup *Setup) bool {
	return cmp.Or(e.ECSCompatibility, setup.general.ECSCompatibility, "disabled") != "disabled"
}
