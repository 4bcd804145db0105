// Package java is the filter that runs a Java snippet on the payload.
package java

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/interpreter"
)

//go:embed Host.java
var host string

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:         "java",
	Interpreter:  "java",
	Summary:      "Runs Java statements on the payload.",
	Parses:       true,
	WholePayload: true,
}, build)

type settings struct {
	interpreter.Settings
	Imports     string              `verbatim:"true" desc:"Import declarations, as in a Java file. The script may also start with its own."`
	Classpath   config.List[string] `desc:"JAR files and folders of classes, as a list or with colons between. folder/* is all the JAR files in a folder."`
	Interpreter string              `default:"java" desc:"The program, which must be that of a JDK."`
	Opts        string              `default:"-XX:+UseSerialGC" desc:"Options for each JVM, with spaces between, such as -Xmx256m."`
}

// With these a JVM writes no file, and the host's zone and locale change no result.
const fixedOptions = "-XX:-UsePerfData -XX:+ErrorFileToStderr -Dfile.encoding=UTF-8 -Duser.timezone=UTC -Duser.language=en -Duser.country=US"

func build(s settings, setup *node.Setup) (node.Filter, error) {
	classpath, err := s.classpath()
	if err != nil {
		_, wrong := s.Read(setup)
		return nil, errors.Join(wrong, config.Wrong("CLASSPATH", err))
	}
	imports := s.Imports + "\n"
	return interpreter.NewFilter(s.Settings, interpreter.Language{
		Target: "java", Program: s.Interpreter, Host: host,
		Args: append(strings.Fields(fixedOptions+" "+s.heapOptions()+" "+s.Opts),
			"--class-path", classpath, "--source", "17", interpreter.HostPath, strconv.Itoa(strings.Count(imports, "\n"))),
	}, func(snippet string) string { return imports + s.class(snippet) }, setup)
}

// heapOptions keep the heaps together within half of the container's memory, and each within Java's own quarter.
// The second option is the first's for small containers.
func (s settings) heapOptions() string {
	percent := min(25, 50/float64(s.MostWorkers()))
	return fmt.Sprintf("-XX:MaxRAMPercentage=%.2f -XX:MinRAMPercentage=%.2[1]f", percent)
}

// classpath checks the entries, since Java passes over an absent one without a word.
func (s settings) classpath() (string, error) {
	all := strings.Join(s.Classpath, string(filepath.ListSeparator))
	var errs []error
	for _, entry := range filepath.SplitList(all) {
		if _, err := os.Stat(cmp.Or(strings.TrimSuffix(entry, "*"), ".")); err != nil {
			errs = append(errs, fmt.Errorf("%s is %w", entry, node.ErrNotHere))
		}
	}
	return cmp.Or(all, "/nonexistent"), errors.Join(errs...) // an empty one is the working folder
}

// class wraps a snippet, and keeps each of its lines where it is.
func (s settings) class(snippet string) string {
	imports := regexp.MustCompile(`^(?:(?:\s|//.*\n|/\*(?s:.*?)\*/)*import\s[\w\s.*$]+;)*`).FindString(snippet)
	data := "String"
	if s.IsBinary() {
		data = "byte[]"
	}
	return fmt.Sprintf(`%s public class Snippet { %s inputData, outputData; `+
		`public Object apply(Object input) throws Throwable { inputData = (%[2]s) input; run(); return outputData; } `+
		"void run() throws Throwable { %s\n}}", imports, data, strings.TrimRight(snippet[len(imports):], "\r\n"))
}
