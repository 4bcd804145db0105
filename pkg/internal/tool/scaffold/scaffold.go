// Package scaffold writes a first pipeline for a log, with its test and the schemas for an editor.
package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/tool/detect"
	"github.com/numastash/numastash/pkg/internal/tool/pipetest"
	"github.com/numastash/numastash/pkg/internal/tool/schema"
	"github.com/numastash/numastash/pkg/node"
)

// The names of the files.
const (
	PipelineFile   = "pipeline.yaml"
	TestFile       = "pipeline" + pipetest.Suffix
	pipelineSchema = "pipeline.schema.json"
	testSchema     = "test.schema.json"
	exampleFile    = "sample.log"
)

const exampleLog = `192.0.2.14 - - [02/Mar/2026:09:14:03 +0000] "GET / HTTP/1.1" 200 5120 "-" "curl/8.12.1"
198.51.100.7 - - [02/Mar/2026:09:14:09 +0000] "POST /cart HTTP/1.1" 503 197 "-" "curl/8.12.1"
`

type file struct {
	name, content string
}

// Result says what was found and done.
type Result struct {
	Format *detect.Format
	Files  []string
}

// Write makes the files in a folder, for a sample or else for a log of its own. It writes all of them or none.
func Write(ctx context.Context, folder, sample string, options pipetest.Options) (*Result, error) {
	var files []file
	var log io.Reader = strings.NewReader(exampleLog)
	if sample == "" {
		sample, files = filepath.Join(folder, exampleFile), []file{{exampleFile, exampleLog}}
	} else {
		opened, err := openSample(sample)
		if err != nil {
			return nil, err
		}
		defer func() { _ = opened.Close() }() // it was only read
		log = opened
	}
	host := node.Host{Catalog: options.Catalog, Variables: config.NewVariables(nil, options.Environ), Log: slog.New(slog.DiscardHandler)}
	format, err := detect.Log(ctx, host, log)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", sample, err)
	}
	if filepath.Clean(folder) != "." { // a relative path would work from here or from the folder, but not from both
		if sample, err = filepath.Abs(sample); err != nil {
			return nil, err
		}
	}
	files = append(files,
		file{PipelineFile, pipelineText(sample, format)}, file{TestFile, testText(format)},
		file{pipelineSchema, string(schema.Pipeline(options.Catalog))}, file{testSchema, string(schema.Tests())})
	paths, err := create(folder, files)
	if err == nil {
		err = record(ctx, filepath.Join(folder, TestFile), options)
	}
	if err != nil {
		for _, path := range paths {
			err = errors.Join(err, os.Remove(path))
		}
		return nil, err
	}
	return &Result{Format: format, Files: paths}, nil
}

func openSample(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file, which the pipeline could read again", path)
	}
	return os.Open(path)
}

// create returns the paths that it has made, also after an error.
func create(folder string, files []file) (paths []string, err error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, err
	}
	for _, f := range files {
		path := filepath.Join(folder, f.name)
		out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			return paths, fmt.Errorf("%s is there already, so nothing was written: name another folder", path)
		} else if err != nil {
			return paths, err
		}
		paths = append(paths, path)
		_, err = out.WriteString(f.content)
		if err := errors.Join(err, out.Close()); err != nil {
			return paths, err
		}
	}
	return paths, nil
}

// record has the test expect what the pipeline gives.
func record(ctx context.Context, path string, options pipetest.Options) error {
	tests, err := pipetest.Read(path)
	if err != nil {
		return err
	}
	options.Update = true
	results, err := tests.Run(ctx, options)
	if err == nil && results[0].Problems != nil {
		return errors.New(strings.Join(results[0].Problems, "; "))
	}
	return err
}
