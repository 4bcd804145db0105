package pipetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/config"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
)

// Draft is a test that expects nothing yet.
type Draft struct {
	Name, At string
	In       []string
	// Stubs are YAML, as [ParseStubs] takes them. They may be empty.
	Stubs string
	// CheckSinks, if set, may refuse the test for the sinks that its events have reached.
	CheckSinks func(names []string) error
}

// PathFor returns the test file of a pipeline's file.
func PathFor(pipelinePath string) string {
	return strings.TrimSuffix(pipelinePath, filepath.Ext(pipelinePath)) + Suffix
}

// Add records what comes of a draft, and puts that test at the end of the test file of a pipeline's file.
// The further files hold its Secrets. Add runs and changes no other test, and returns the new one's YAML.
func Add(ctx context.Context, pipelinePath string, furtherPaths []string, draft Draft, options Options) (string, error) {
	f, err := readOrStart(pipelinePath, furtherPaths)
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(f.pipelines, func(path string) bool { return isSameFile(path, pipelinePath) }) {
		return "", fmt.Errorf("%s tests another pipeline: %s", f.Path, strings.Join(f.pipelines, ", "))
	}
	written, err := draft.node()
	if err != nil {
		return "", err
	}
	earlier, list := len(f.tests), y.List()
	for _, t := range f.tests {
		list.Content = append(list.Content, t.node)
	}
	list.Content = append(list.Content, written)
	root := f.document.Content[0]
	f.document.Content[0] = with(root, "tests", list)
	added, err := f.recordTwice(ctx, written, earlier, options)
	if err != nil {
		return "", err
	}
	if draft.CheckSinks != nil {
		if err := draft.CheckSinks(added.reached); err != nil {
			return "", err
		}
	}
	own, ownErr := f.encode(y.List(written))
	whole, err := f.encode(f.document)
	if err := cmp.Or(ownErr, err); err != nil {
		return "", err
	}
	if err := checkLastTest(ctx, f.Path, whole, options); err != nil {
		return "", fmt.Errorf("the test would not pass, as when a step gives another result each time: stub that step\n%w", err)
	}
	if spliced := spliceTest(f.written, root, f.withLineEnds(own), f.withLineEnds([]byte("\n"))); meanTheSame(spliced, whole) {
		return string(own), f.write(spliced)
	}
	return string(own), f.write(f.withLineEnds(whole))
}

// recordTwice makes a test the file's only one to run, and records what two runs of it agree on.
func (f *File) recordTwice(ctx context.Context, written *yaml.Node, index int, options Options) (*test, error) {
	options.Update = true
	first := f.readTest(written)
	if err := errors.Join(f.errs...); err != nil {
		return nil, err
	}
	second := f.readTest(written)
	for _, t := range []*test{first, second} {
		f.complete(t, index)
		if err := f.runAlone(ctx, t, options); err != nil {
			return nil, err
		}
	}
	loosen(second.recorded, first.recorded)
	return second, nil
}

func (f *File) runAlone(ctx context.Context, t *test, options Options) error {
	f.tests = []*test{t}
	results, err := f.run(ctx, options)
	if err == nil && results[0].Problems != nil {
		err = errors.New(strings.Join(results[0].Problems, "\n"))
	}
	return err
}

func checkLastTest(ctx context.Context, path string, text []byte, options Options) error {
	f, err := parse(path, text)
	if err != nil {
		return err
	}
	return f.runAlone(ctx, f.tests[len(f.tests)-1], options)
}

// readOrStart names the pipeline's files in a test file that is new or empty, unless its own name says all.
func readOrStart(pipelinePath string, furtherPaths []string) (*File, error) {
	path := PathFor(pipelinePath)
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f, err := parse(path, text)
	if err != nil || len(f.document.Content) > 0 {
		return f, err
	}
	root := y.Map()
	if len(furtherPaths) > 0 || filepath.Ext(pipelinePath) != ".yaml" {
		f.pipelines = append([]string{pipelinePath}, furtherPaths...)
		names, err := relativeTo(filepath.Dir(path), f.pipelines)
		if err != nil {
			return nil, err
		}
		y.Add(root, y.Entry("pipeline", y.Texts(names...)))
	}
	f.document = &yaml.Node{Kind: yaml.DocumentNode, HeadComment: strings.TrimSpace(string(text)), Content: []*yaml.Node{root}}
	return f, nil
}

func relativeTo(folder string, paths []string) (relative []string, err error) {
	if folder, err = filepath.Abs(folder); err != nil {
		return nil, err
	}
	for _, path := range paths {
		if path, err = filepath.Abs(path); err == nil {
			path, err = filepath.Rel(folder, path)
		}
		if err != nil {
			return nil, err
		}
		relative = append(relative, path)
	}
	return relative, nil
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (d Draft) node() (*yaml.Node, error) {
	n, in := y.Map(), y.List()
	for _, line := range d.In {
		in.Content = append(in.Content, textNode(line))
	}
	if d.Name != "" {
		y.Add(n, y.Entry("name", textNode(d.Name)))
	}
	if d.At != "" {
		y.Add(n, y.Entry("at", textNode(d.At)))
	}
	y.Add(n, y.Entry("in", in))
	if strings.TrimSpace(d.Stubs) == "" {
		return n, nil
	}
	stubs, err := config.Parse(d.Stubs)
	if err != nil {
		return nil, fmt.Errorf("stubs: %w", err)
	}
	y.Add(n, y.Entry("stubs", y.Copy(stubs)))
	return n, nil
}
