package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/internal/sys/console"
	"github.com/numastash/numastash/pkg/internal/tool/pipetest"
)

func (a *app) testCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Test pipelines with sample events, and without servers",
		Long: `Run test files, or all that are named *.test.yaml below some folders or below this one.
A test lets events enter at a vertex, and says what must and must not reach each sink or edge.
No source is read, and no sink is written to.`,
		Example: "  numastash test examples --junit report.xml",
	}
	options := pipetest.Options{Catalog: a.catalog, Environ: a.environ}
	command.Flags().BoolVar(&options.Update, "update", false, "record what comes, in the tests that expect something else or nothing yet")
	command.Flags().DurationVar(&options.Timeout, "timeout", time.Minute, "how long one test may take")
	junit := command.Flags().String("junit", "", "write a report in JUnit's XML to this `file`")
	command.RunE = func(command *cobra.Command, paths []string) error {
		files, err := findTests(paths)
		if err := errors.Join(err, a.generalErr); err != nil {
			return withStatus(exitUsage, err)
		}
		var report pipetest.Report
		err = a.runTests(command.Context(), files, options, &report)
		if *junit != "" {
			text, wrong := report.XML()
			if wrong := errors.Join(wrong, os.WriteFile(*junit, text, 0o644)); wrong != nil {
				return withStatus(exitFailed, wrong)
			}
		}
		return err
	}
	return command
}

func findTests(paths []string) (files []string, err error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil {
			return nil, err
		} else if !info.IsDir() {
			if stem, isYAML := strings.CutSuffix(root, ".yaml"); isYAML && !strings.HasSuffix(root, pipetest.Suffix) {
				root = stem + pipetest.Suffix // a pipeline stands for its tests
			}
			files = append(files, root)
			continue
		}
		before := len(files)
		err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && path != "." && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir
			}
			if strings.HasSuffix(path, pipetest.Suffix) {
				files = append(files, filepath.Join(root, path))
			}
			return err
		})
		if err == nil && len(files) == before {
			err = fmt.Errorf("there is no file named *%s below %s", pipetest.Suffix, root)
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (a *app) runTests(ctx context.Context, paths []string, options pipetest.Options, report *pipetest.Report) error {
	var wrong []error
	var passed, failed int
	for _, path := range paths {
		var results []pipetest.Result
		file, err := pipetest.Read(path)
		if err == nil {
			results, err = file.Run(ctx, options)
		}
		report.Add(path, results, err)
		wrong = append(wrong, err)
		for _, result := range results {
			a.printResult(path, result)
			if result.Problems == nil {
				passed++
			} else {
				failed++
			}
		}
	}
	fmt.Fprintf(a.console.Stdout, "%d passed, %d failed\n", passed, failed)
	if err := errors.Join(wrong...); err != nil || failed == 0 {
		return withStatus(exitUsage, err)
	}
	return withStatus(exitFailed, errors.New("some tests failed"))
}

func (a *app) printResult(path string, result pipetest.Result) {
	status := "ok"
	if result.Problems != nil {
		status = "FAIL"
	} else if result.Updated {
		status = "updated"
	}
	fmt.Fprintf(a.console.Stdout, "%-7s %s:%d: %s\n", status, console.Printable(path), result.Line, console.Printable(result.Name))
	for _, problem := range result.Problems {
		fmt.Fprintf(a.console.Stdout, "          %s\n", console.Printable(problem))
	}
}
