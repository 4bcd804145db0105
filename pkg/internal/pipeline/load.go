// Package pipeline reads Pipeline and MonoVertex YAML, and checks all that can be known
// without data: Numaflow's own rules, every node's settings, and that no failure is lost.
package pipeline

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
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
	resources int // Numaflow's
}

// Load reads and checks the files. The pipelines can be run only if there are no findings.
func Load(paths []string, options Options) ([]*Pipeline, []Finding) {
	l := &loader{Options: options, report: report{findings: new([]Finding)}, stores: map[storeName]map[string]string{}}
	for _, path := range paths {
		l.readFile(path)
	}
	if len(*l.findings) == 0 {
		l.require(l.resources > 0, Position{File: strings.Join(paths, ", ")}, "there is no Pipeline or MonoVertex here")
	}
	for _, p := range l.pipelines {
		p.checkRules(l.report)
		l.checkNodes(p)
		p.checkPods(l.report)
	}
	l.checkOverrides()
	return l.pipelines, l.sorted()
}

func (l *loader) readFile(path string) {
	text, err := readLimited(path)
	if err != nil {
		l.errorf(Position{File: path}, "%v", err)
		return
	}
	documents := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return
		} else if err = cmp.Or(err, config.CheckAliases(&document)); err != nil {
			l.syntaxError(path, err)
			return
		}
		l.readResource(decoder{l.report, path}, document.Content[0])
	}
}

func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err) // the finding names the path
	}
	defer file.Close() //nolint:errcheck // it was only read
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(text) > maxFileBytes {
		return nil, errors.New("the file is larger than the limit of 16 MiB")
	}
	return text, errors.Unwrap(err)
}

var yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

func (l *loader) syntaxError(path string, err error) {
	groups := yamlError.FindStringSubmatch(config.YAMLError(err))
	if groups == nil {
		l.errorf(Position{File: path}, "%v", err)
		return
	}
	line, _ := strconv.Atoi(groups[1]) // without one, it is the whole file
	hint := ""
	if strings.Contains(groups[2], "cannot start any token") {
		hint = " (indent with spaces, not tabs, and quote a text that starts with %, @ or `)"
	}
	l.errorf(Position{File: path, Line: line}, "not YAML: %s%s", groups[2], hint)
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
	default: // other kinds may share a file with Numaflow's
		suggestion := config.Suggest(kind, kinds)
		l.require(suggestion == "", d.at(root), "unknown kind %q%s", kind, suggestion)
		l.require(kind != "" || root.ShortTag() == "!!null", d.at(root), "this document has no kind, such as kind: Pipeline")
		return
	}
	l.resources++
	l.require(lookup(root, "apiVersion") == apiVersion, d.at(root), "a %s needs apiVersion: %s", kind, apiVersion)
}
