package test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/numastash/numastash/test/testkit"
)

type object = map[string]any

// at follows a path such as spec.templates.job, and returns nil where it ends early.
func at(from object, path string) object {
	for key := range strings.SplitSeq(path, ".") {
		from, _ = from[key].(object)
	}
	return from
}

// apiServer is a real one, with a namespace under the restricted policy of Pod Security.
type apiServer struct {
	t             *testing.T
	config, dir   string
	knowsNumaflow bool
}

func newAPIServer(t *testing.T) apiServer {
	s := apiServer{t: t, config: os.Getenv("TEST_KUBECONFIG"), dir: t.TempDir()}
	if s.config == "" {
		t.Skip("set TEST_KUBECONFIG, as make test-services does")
	}
	testkit.Check(t, s.kubectl(`{apiVersion: v1, kind: Namespace, metadata: {name: restricted, labels: {pod-security.kubernetes.io/enforce: restricted}}}`, "apply", "-f", "-"))
	if crds := os.Getenv("CRD_DIR"); crds != "" {
		for _, kind := range []string{"pipelines", "monovertices", "interstepbufferservices"} {
			testkit.Check(t, s.kubectl(testkit.ReadFile(t, crds, kind+".yaml"), "apply", "--server-side", "-f", "-"))
		}
		// kubectl fails at once on a CRD that has no conditions yet.
		testkit.Await(t, "the CRDs are established", func() bool { return s.kubectl("", "wait", "--for=condition=Established", "crd", "--all") == nil })
		s.knowsNumaflow = true
	}
	return s
}

func (s apiServer) kubectl(input string, args ...string) error {
	command := exec.Command("kubectl", append([]string{"--kubeconfig", s.config, "--cache-dir", s.dir, "--namespace", "restricted"}, args...)...)
	command.Stdin = strings.NewReader("---\n" + input)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func (s apiServer) dryRun(resources ...object) error {
	list, err := json.Marshal(object{"apiVersion": "v1", "kind": "List", "items": resources})
	testkit.Check(s.t, err)
	return s.kubectl(string(list), "apply", "--dry-run=server", "--validate=strict", "-f", "-")
}

// podWith holds what Pod Security looks at: the settings of the pod, and those of each container or its template.
func podWith(name string, settings object, containers ...object) object {
	var all []object
	for i, c := range containers {
		all = append(all, object{"name": fmt.Sprint("c", i), "image": "i", "securityContext": c["securityContext"], "resources": c["resources"], "ports": c["ports"], "volumeMounts": c["volumeMounts"]})
	}
	spec := object{"securityContext": settings["securityContext"], "volumes": settings["volumes"], "containers": all}
	return object{"apiVersion": "v1", "kind": "Pod", "metadata": object{"name": name}, "spec": spec}
}

// podsOf returns the pods that Numaflow's controller makes of a resource. Its monitor has the settings of containerTemplate.
func podsOf(resource object) (pods []object) {
	switch spec := at(resource, "spec"); resource["kind"] {
	case "InterStepBufferService":
		js := at(spec, "jetstream")
		pods = append(pods, podWith("jetstream", js, at(js, "containerTemplate"), at(js, "reloaderContainerTemplate"), at(js, "metricsContainerTemplate")))
	case "Pipeline":
		daemon, job := at(spec, "templates.daemon"), at(spec, "templates.job")
		pods = append(pods, podWith("daemon", daemon, at(daemon, "containerTemplate"), at(daemon, "initContainerTemplate")), podWith("job", job, at(job, "containerTemplate")))
		for _, own := range spec["vertices"].([]any) {
			v := object{}
			maps.Copy(v, at(spec, "templates.vertex"))
			maps.Copy(v, own.(object))
			pods = append(pods, podWith(v["name"].(string), v, append(containersOf(v), at(v, "initContainerTemplate"))...))
		}
	case "MonoVertex":
		daemon := at(spec, "daemonTemplate")
		pods = append(pods, podWith("daemon", daemon, at(daemon, "containerTemplate")), podWith("mono", spec, containersOf(spec)...))
	}
	return pods
}

func containersOf(vertex object) []object {
	containers := []object{at(vertex, "containerTemplate")}
	for _, place := range containerPlaces {
		if c := at(vertex, place); c != nil {
			containers = append(containers, c)
		}
	}
	return containers
}

var containerPlaces = []string{
	"source.udsource.container", "source.transformer.container", "udf.container",
	"sink.udsink.container", "sink.fallback.udsink.container", "sink.onSuccess.udsink.container",
}

func kustomize(t *testing.T, dir string) string {
	if _, err := exec.LookPath("kustomize"); err != nil {
		t.Skip("kustomize is not installed")
	}
	built, err := exec.Command("kustomize", "build", dir).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, built)
	}
	return string(built)
}

func TestKubernetesAcceptsTheManifests(t *testing.T) {
	t.Parallel()
	server := newAPIServer(t)
	plain, secured := renderings(t)
	if err := server.dryRun(podsOf(asJSON(t, plain[0]))...); err == nil || !strings.Contains(err.Error(), "violates PodSecurity") {
		t.Fatalf("pods without security settings give: %v", err)
	}
	for _, folder := range []string{"buffer-service", "small-buffer-service"} {
		secured = append(secured, kustomize(t, repository(t, "manifests/"+folder)))
	}
	for _, text := range secured {
		resource := asJSON(t, text)
		resources := podsOf(resource)
		if resource["apiVersion"] == "v1" || server.knowsNumaflow {
			resources = append(resources, resource)
		}
		if err := server.dryRun(resources...); err != nil {
			t.Errorf("%v\n%s", err, text)
		}
	}
	t.Run("plain examples", func(t *testing.T) {
		if !server.knowsNumaflow {
			t.Skip("set CRD_DIR to a folder with Numaflow's full CRDs")
		}
		var examples []object
		for _, text := range plain {
			examples = append(examples, asJSON(t, text))
		}
		testkit.Check(t, server.dryRun(examples...))
		at(examples[0], "spec")["misspelt"] = true
		if server.dryRun(examples[0]) == nil {
			t.Error("the server takes an unknown key")
		}
	})
}

func TestKustomizeFindsEveryImage(t *testing.T) {
	t.Parallel()
	const c = "{container: {image: numastash}}"
	places := fmt.Sprintf("{source: {udsource: %s, transformer: %[1]s}, udf: %[1]s, sink: {udsink: %[1]s, fallback: {udsink: %[1]s}, onSuccess: {udsink: %[1]s}}}", c)
	for kind, spec := range map[string]string{"MonoVertex": places, "Pipeline": "{vertices: [" + places + "]}"} {
		dir := t.TempDir()
		testkit.WriteFile(t, dir, "p.yaml", fmt.Sprintf("apiVersion: numaflow.numaproj.io/v1alpha1\nkind: %s\nmetadata: {name: p}\nspec: %s\n", kind, spec))
		testkit.Check(t, os.CopyFS(dir+"/images", os.DirFS(repository(t, "manifests/images"))))
		testkit.WriteFile(t, dir, "kustomization.yaml", "resources: [p.yaml]\ncomponents: [images]\nimages: [{name: numastash, newName: mine}]\n")
		if built := kustomize(t, dir); strings.Count(built, "image: mine") != len(containerPlaces) {
			t.Errorf("not every image is replaced:\n%s", built)
		}
	}
}
