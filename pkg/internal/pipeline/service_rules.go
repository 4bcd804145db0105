package pipeline

import (
	"cmp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// service is as much of a Kubernetes Service as says where it leads.
type service struct {
	Spec struct {
		Selector map[string]string
		Ports    []struct {
			Port, Protocol string
			TargetPort     string `yaml:"targetPort"`
		}
	}
}

func (l *loader) readService(root *yaml.Node) {
	var s service
	_ = root.Decode(&s) // Kubernetes checks its own kinds
	l.services = append(l.services, s)
}

// leadsTo takes a target that is a name, and labels that are not Numaflow's, on trust.
func (s service) leadsTo(labels map[string]string, port string) bool {
	for label, value := range labels {
		if selected, isSelected := s.Spec.Selector[label]; isSelected && selected != value {
			return false
		}
	}
	for _, own := range s.Spec.Ports {
		target := cmp.Or(own.TargetPort, own.Port)
		if _, err := strconv.Atoi(target); err != nil || target+"/"+cmp.Or(own.Protocol, "TCP") == port {
			return true
		}
	}
	return false
}

func (p *Pipeline) warnOfServices(r report, pod pod) {
	const pipelineLabel, vertexLabel, monoLabel = "numaflow.numaproj.io/pipeline-name", "numaflow.numaproj.io/vertex-name", "numaflow.numaproj.io/mono-vertex-name"
	labels, selector := map[string]string{pipelineLabel: p.Name, vertexLabel: pod.vertex}, pipelineLabel+": "+p.Name+", "+vertexLabel+": "+pod.vertex
	if p.IsMonoVertex() {
		labels, selector = map[string]string{monoLabel: p.Name}, monoLabel+": "+p.Name
	}
	for _, c := range pod.containers {
		for _, port := range c.ports {
			if !slices.ContainsFunc(p.loader.services, func(s service) bool { return s.leadsTo(labels, port) }) {
				r.of(c.Label).onlyOnCluster(c.At, "no Service in these files leads senders to port %s: add one with the selector {%s}", port, selector)
			}
		}
	}
}
