package test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins"
	"github.com/numastash/numastash/test/testkit"
)

func TestEveryNodeIsDocumented(t *testing.T) {
	for _, d := range plugins.Catalog() {
		page, _ := os.ReadFile("../docs/nodes/" + string(d.Kind) + "-" + d.Name + ".md")
		if d.Summary == "" || !consoleBlock.Match(page) {
			t.Errorf("the %s %s needs a summary and an example", d.Kind, d.Name)
		}
		for _, option := range append(node.CommonOptions(d.Kind), d.Options()...) {
			if option.Description == "" {
				t.Errorf("the %s %s does not describe %s", d.Kind, d.Name, option.Name)
			}
		}
	}
}

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	// A block of YAML whose first line is "# NAME.yaml" is that file, for the page's console blocks.
	fileBlock    = regexp.MustCompile("(?ms)^```yaml\n(# (\\S+\\.yaml)\n.*?)^```$")
	markdownLink = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
)

func manualPages(t *testing.T) []string {
	t.Helper()
	pages, _ := filepath.Glob(repository(t, "docs/*.md"))
	generated, _ := filepath.Glob(repository(t, "docs/nodes/*.md"))
	return append(append(pages, generated...), repository(t, "README.md"))
}

// In a console block, lines that start with "$ " or "> " are commands, and the others their standard output.
func TestExamplesInTheDocs(t *testing.T) {
	for _, page := range manualPages(t) {
		text := testkit.ReadFile(t, page)
		for _, block := range consoleBlock.FindAllStringSubmatch(text, -1) {
			t.Run(filepath.Base(page), func(t *testing.T) {
				t.Parallel()
				for name, program := range map[string]string{"python": "python3", "java": "javac", "ruby": "ruby"} {
					if slices.Contains(strings.FieldsFunc(block[1], func(r rune) bool { return !unicode.IsLetter(r) }), name) {
						nodetest.Needs(t, program)
					}
				}
				dir := withExamples(t)
				for _, file := range fileBlock.FindAllStringSubmatch(text, -1) {
					testkit.WriteFile(t, dir, file[2], file[1])
				}
				runConsole(t, dir, block[1])
			})
		}
	}
}

func runConsole(t *testing.T, dir, block string) {
	t.Helper()
	var script, want strings.Builder
	for line := range strings.Lines(block) {
		if strings.HasPrefix(line, "$ ") || strings.HasPrefix(line, "> ") {
			script.WriteString(line[2:])
		} else {
			want.WriteString(line)
		}
	}
	var stderr bytes.Buffer
	shell := exec.Command("bash", "-c", script.String())
	shell.Dir, shell.Stderr, shell.Env = dir, &stderr, []string{"PATH=" + os.Getenv("PATH")}
	// An example may show a failure, so only its output counts.
	if got, err := shell.Output(); string(got) != want.String() {
		t.Errorf("%sprinted (%v):\n%s%swant:\n%s", &script, err, got, &stderr, &want)
	}
}

func TestLinksInTheDocs(t *testing.T) {
	for _, page := range manualPages(t) {
		for _, link := range markdownLink.FindAllStringSubmatch(consoleBlock.ReplaceAllString(testkit.ReadFile(t, page), ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

var (
	nodeLink   = regexp.MustCompile(`\(nodes/(\S+)\.md\)`)
	optionCell = regexp.MustCompile(`(?m)^\|[^|]*\|([^|]*)\|`)
	optionName = regexp.MustCompile("`([A-Z_]+)`")
)

func optionsByPage() map[string][]string {
	options := map[string][]string{}
	for _, d := range plugins.Catalog() {
		for _, option := range d.Options() {
			page := string(d.Kind) + "-" + d.Name
			options[page] = append(options[page], option.Name)
		}
	}
	return options
}

func TestTheOperatorsPageNamesRealOptions(t *testing.T) {
	options, checked := optionsByPage(), 0
	for row := range strings.Lines(testkit.ReadFile(t, repository(t, "docs/operators.md"))) {
		if cells := strings.Split(row, "|"); len(cells) > 3 && nodeLink.MatchString(cells[2]) {
			page := nodeLink.FindStringSubmatch(cells[2])[1]
			for _, name := range optionName.FindAllStringSubmatch(cells[3], -1) {
				if checked++; !slices.Contains(options[page], name[1]) && name[1] != "CODEC" && name[1] != "MODE" {
					t.Errorf("%s has no option %s", page, name[1])
				}
			}
		}
	}
	if checked == 0 {
		t.Error("the page names no option")
	}
}

func TestTheDataFlowPageNamesRealOptions(t *testing.T) {
	options := optionsByPage()
	for _, section := range strings.Split(testkit.ReadFile(t, repository(t, "docs/dataflow.md")), "\n##") {
		heading, tables, _ := strings.Cut(section, "\n")
		for _, page := range nodeLink.FindAllStringSubmatch(heading, -1) {
			for _, cell := range optionCell.FindAllStringSubmatch(tables, -1) {
				for _, name := range optionName.FindAllStringSubmatch(cell[1], -1) {
					isCommon := slices.ContainsFunc(node.CommonOptions(node.KindFilter), func(o config.Option) bool { return o.Name == name[1] })
					if !slices.Contains(options[page[1]], name[1]) && !isCommon {
						t.Errorf("%s has no option %s", page[1], name[1])
					}
				}
			}
		}
	}
}

func TestTheNodeGuideShowsTheTestedExample(t *testing.T) {
	guide := testkit.ReadFile(t, repository(t, "docs/writing-a-node.md"))
	for _, name := range []string{"main.go", "length.go", "spool.go", "folder.go"} {
		if !strings.Contains(guide, "```go\n"+testkit.ReadFile(t, repository(t, "examples/custom-node/"+name))+"```\n") {
			t.Errorf("the guide does not show %s as it is", name)
		}
	}
}
