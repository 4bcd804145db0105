// Package pipeline reads Pipeline and MonoVertex YAML, and checks all that can be known
// without data: Numaflow's own rules, every node's settings, and that no failure is lost.
package pipeline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline/short"
	"github.com/numastash/numastash/pkg/node"
)

// Options are what a pipeline is read with.
type Options struct {
	Catalog node.Catalog
	// Environ is the process's environment, which stands in for Secrets and ConfigMaps that the files lack.
	Environ   map[string]string
	Overrides []Override
	// StateURL, if set, replaces every container's STATE_URL.
	StateURL string
	// Once makes every numastash source bounded.
	Once bool
	// Outlines keeps each filter that was made for the checks, as its container's Outline.
	Outlines bool
	// Mounts, if set, takes the ConfigMaps that containers mount. Its owner removes them when the nodes have ended.
	Mounts *Mounts
	// CheckBuiltIns, if set, says why some of Numaflow's built-ins cannot be run here.
	CheckBuiltIns func(*Pipeline) []Finding
}

const (
	apiVersion   = "numaflow.numaproj.io/v1alpha1"
	maxFileBytes = 16 << 20
)

type loader struct {
	Options
	report
	pipelines []*Pipeline
	stores    map[storeName]map[string]string
	services  []service
	resources int // Numaflow's
}

// File is YAML, with the name that its findings have.
type File struct {
	Name string
	Text []byte

	err error // why it could not be read
}

// Load is [Parse] for files on disk.
func Load(paths []string, options Options) ([]*Pipeline, []Finding) {
	files := make([]File, len(paths))
	for i, path := range paths {
		files[i] = ReadFile(path)
	}
	return Parse(files, options)
}

// ReadFile leaves any error for [Parse] to report.
func ReadFile(path string) File {
	text, err := readLimited(path)
	return File{path, text, err}
}

// Parse reads and checks the files. The pipelines can be run only if there are no findings.
func Parse(files []File, options Options) ([]*Pipeline, []Finding) {
	l := &loader{Options: options, report: report{findings: new([]Finding)}, stores: map[storeName]map[string]string{}}
	var names []string
	for _, file := range files {
		l.readFile(file)
		names = append(names, file.Name)
	}
	if len(*l.findings) == 0 {
		l.require(l.resources > 0, config.Position{File: strings.Join(names, ", ")}, "there is no Pipeline or MonoVertex here")
	}
	for _, p := range l.pipelines {
		p.loader, p.Catalog = l, l.Catalog
		earlier := len(*l.findings)
		p.checkRules(l.report)
		l.checkNodes(p)
		p.checkPods(l.report)
		if l.CheckBuiltIns != nil {
			*l.findings = append(*l.findings, l.CheckBuiltIns(p)...)
		}
		if p.Short != nil { // render sees to what a cluster needs
			own := slices.DeleteFunc((*l.findings)[earlier:], func(f Finding) bool { return f.OnlyOnCluster })
			*l.findings = (*l.findings)[:earlier+len(own)]
		}
	}
	l.checkOverrides()
	return l.pipelines, Sorted(*l.findings)
}

func (l *loader) readFile(file File) {
	if len(file.Text) > maxFileBytes {
		file.err = errors.New("the file is larger than the limit of 16 MiB")
	}
	if file.err != nil {
		l.errorf(config.Position{File: file.Name}, "%v", file.err)
		return
	}
	documents := yaml.NewDecoder(bytes.NewReader(file.Text))
	for {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return
		} else if err = cmp.Or(err, config.CheckAliases(&document)); err != nil {
			l.syntaxError(file.Name, err)
			return
		}
		if root := document.Content[0]; short.Is(root) {
			l.readShort(decoder{l.report, file.Name}, root)
		} else {
			l.readResource(decoder{l.report, file.Name}, root)
		}
	}
}

func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err) // the finding names the path
	}
	defer file.Close() //nolint:errcheck // it was only read
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	return text, errors.Unwrap(err)
}

var yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

func (l *loader) syntaxError(path string, err error) {
	groups := yamlError.FindStringSubmatch(config.YAMLError(err))
	if groups == nil {
		l.errorf(config.Position{File: path}, "%v", err)
		return
	}
	line, _ := strconv.Atoi(groups[1]) // without one, it is the whole file
	hint := ""
	if strings.Contains(groups[2], "cannot start any token") {
		hint = " (indent with spaces, not tabs, and quote a text that starts with %, @ or `)"
	} else if strings.Contains(groups[2], "did not find expected") {
		hint = " (check the brackets and the indentation, and quote a condition or a text with %{…})"
	}
	l.errorf(config.Position{File: path, Line: line}, "not YAML: %s%s", groups[2], hint)
}

var kinds = []string{"Pipeline", "MonoVertex", "InterStepBufferService", "Secret", "ConfigMap"}

func (l *loader) readResource(d decoder, root *yaml.Node) {
	kind := lookup(root, "kind")
	switch kind {
	case "Pipeline":
		l.pipelines = append(l.pipelines, newPipeline(decode[resource[pipelineSpec]](d, root)))
	case "MonoVertex":
		l.pipelines = append(l.pipelines, newMonoVertex(decode[resource[monoVertexSpec]](d, root)))
	case "InterStepBufferService":
		checkBufferService(l.report, decode[resource[bufferServiceSpec]](d, root))
	case "Secret", "ConfigMap":
		l.readStore(d, kind, root)
		return
	case "Service":
		l.readService(root)
		return
	default: // other kinds may share a file with Numaflow's
		suggestion := config.Suggest(kind, kinds)
		l.require(suggestion == "", d.at(root), "unknown kind %q%s", kind, suggestion)
		l.require(kind != "" || root.ShortTag() == "!!null", d.at(root), "this document has neither sources and sinks, nor a kind such as kind: Pipeline")
		return
	}
	l.resources++
	l.checkSize(d.at(root), root)
	l.require(lookup(root, "apiVersion") == apiVersion, d.at(root), "a %s needs apiVersion: %s", kind, apiVersion)
}

// Numaflow hands its pods a resource's JSON in one variable, in base64, and Linux starts no process with one above 128 KiB.
const maxResourceBytes = 128 << 10 * 3 / 4

func (l *loader) checkSize(at config.Position, root *yaml.Node) {
	var resource any
	_ = root.Decode(&resource) // what is wrong with it has been reported
	text, _ := json.Marshal(resource)
	if len(text) > maxResourceBytes {
		l.refuseOnCluster(at, "this resource has %d KiB as JSON, and Numaflow's pods cannot start with more than 96: move long steps into a ConfigMap, with CHAIN_STEPS_FILE", len(text)>>10)
	}
}
