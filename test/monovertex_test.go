package test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/harness"
	"github.com/numastash/numastash/test/testkit"
)

func TestAMonoVertexNeverWaitsWhileInputDoes(t *testing.T) {
	const lines, batchSize = 3000, 500
	const drops, splits = `select(.message | startswith("x") | not)`, `., select(.message | startswith("x"))`
	for name, c := range map[string]struct {
		files, width     int
		transformer, udf string
		outputs          int
	}{
		"long lines":                          {files: 1, width: 2000, outputs: lines},
		"small files":                         {files: 300, outputs: lines},
		"a map that drops":                    {files: 1, udf: drops, outputs: lines - lines/10},
		"a map that splits":                   {files: 1, udf: splits, outputs: lines + lines/10},
		"a transformer that splits":           {files: 1, transformer: splits, outputs: lines + lines/10},
		"a map that splits what is left":      {files: 1, transformer: `select(.message | startswith("1") | not)`, udf: splits, outputs: lines},
		"a transformer and a map that split ": {files: 1, transformer: splits, udf: splits, outputs: lines + 3*lines/10},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, padding := t.TempDir(), strings.Repeat(".", c.width)+"\n"
			for file := range c.files {
				testkit.WriteFile(t, dir, fmt.Sprint(file), strings.Repeat(strings.Join(strings.Fields("x 1 2 3 4 5 6 7 8 9"), padding)+padding, lines/c.files/10))
			}
			source, err := harness.StartSource(t.Context(), testkit.Command("source file", map[string]string{"FILE_PATH": dir + "/*", "NUMAFLOW_MONO_VERTEX_NAME": "p"}))
			testkit.Check(t, err)
			closeAtEnd(t, source)
			pod := harness.MonoVertex{Source: source, BatchSize: batchSize, ReadTimeout: time.Minute}
			if c.transformer != "" {
				transformer, err := harness.StartTransformer(t.Context(), testkit.Command("transform jq", map[string]string{"JQ_EXPRESSION": c.transformer}))
				testkit.Check(t, err)
				closeAtEnd(t, transformer)
				pod.Filters = append(pod.Filters, transformer)
			}
			if c.udf != "" {
				udf, err := harness.StartMap(t.Context(), testkit.Command("map jq", map[string]string{"JQ_EXPRESSION": c.udf}))
				testkit.Check(t, err)
				closeAtEnd(t, udf)
				pod.Filters = append(pod.Filters, udf)
			}
			outputs := 0
			for batch := range lines / batchSize {
				out, wait, err := pod.Next(t.Context())
				testkit.Check(t, err)
				if wait > 0 {
					t.Fatalf("batch %d has %d events, and the sink would wait for more", batch, len(out))
				}
				outputs += len(out)
			}
			if outputs != c.outputs {
				t.Errorf("the sink got %d events, want %d", outputs, c.outputs)
			}
		})
	}
}
