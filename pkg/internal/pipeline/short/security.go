package short

import (
	"slices"

	"go.yaml.in/yaml/v3"

	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
)

// What is here meets the restricted policy of Pod Security, in every pod that Numaflow makes for a pipeline.

// imageUser is the user and group of our image.
const imageUser = 65532

// A pod's containers run as one user, since they share their sockets. fsGroup lets that user write to the volumes.
func podSecurity() y.Entries {
	return y.Entry("securityContext", y.Inline(y.Map(
		y.Entry("runAsNonRoot", y.Bare("true")), y.Entry("runAsUser", y.Int(imageUser)), y.Entry("runAsGroup", y.Int(imageUser)),
		y.Entry("fsGroup", y.Int(imageUser)), y.Entry("seccompProfile", y.Under("type", y.Text("RuntimeDefault"))))))
}

func containerSecurity(more ...y.Entries) y.Entries {
	context := y.Map(y.Entry("allowPrivilegeEscalation", y.Bare("false")), y.Entry("capabilities", y.Under("drop", y.Texts("ALL"))))
	y.Add(context, more...)
	return y.Entry("securityContext", y.Inline(context))
}

// numaflowSecurity is for Numaflow's own container in a pod.
func numaflowSecurity() y.Entries {
	return append(podSecurity(), y.Entry("containerTemplate", y.Map(containerSecurity()))...)
}

// templates returns nil for this machine.
func (c *compiler) templates() *yaml.Node {
	if c.Needs == nil {
		return nil
	}
	withInit := func() *yaml.Node {
		return y.Map(numaflowSecurity(), y.Entry("initContainerTemplate", y.Map(containerSecurity())))
	}
	return y.Map(y.Entry("vertex", withInit()), y.Entry("daemon", withInit()), y.Entry("job", y.Map(numaflowSecurity())))
}

func (c *compiler) monoSecurity() y.Entries {
	if c.Needs == nil {
		return nil
	}
	return slices.Concat(numaflowSecurity(), y.Entry("daemonTemplate", y.Map(numaflowSecurity())))
}

// resourcesAndSecurity is for our containers. See "Sizing a vertex" in docs/performance.md.
func resourcesAndSecurity() y.Entries {
	requests, limits := y.Map(y.Pair("cpu", "200m"), y.Pair("memory", "128Mi")), y.Map(y.Pair("memory", "1Gi"))
	resources := y.Inline(y.Map(y.Entry("requests", requests), y.Entry("limits", limits)))
	return append(y.Entry("resources", resources), containerSecurity(y.Entry("readOnlyRootFilesystem", y.Bare("true")))...)
}
