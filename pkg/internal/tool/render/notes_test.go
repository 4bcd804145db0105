package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/tool/render"
	"github.com/numastash/numastash/plugins"
)

func TestWhatRenderSaysOfALine(t *testing.T) {
	const start = "sources: {in: {heartbeat: {}}}\nsinks: {out: {stdout: {}}}\n"
	const plain = "as plain text"
	for _, c := range []struct {
		line, says string
		times      int
	}{
		{`failures: {opensearch: {hosts: "http://127.0.0.1:1", user: u, password: hunter2}}`, plain, 1},
		{`failures: {opensearch: {hosts: "http://127.0.0.1:1", user: u, password: "${WORD}"}}`, plain, 0},
		{`steps: [{fingerprint: {method: SHA256, key: hunter2}}]`, plain, 1},
		{`env: {AWS_SECRET_ACCESS_KEY: hunter2, AWS_PROFILE: logs}`, plain, 1},
		{`env: {AWS_WEB_IDENTITY_TOKEN_FILE: /token}`, plain, 0},
		{`env: {AWS_ACCESS_KEY_ID: "${AWS_ACCESS_KEY_ID}", B: "${B}"}`, "of the Secret f", 2},
		{`filter: []`, "here that is called steps", 1},
		{`outputs: {}`, "here that is called sinks", 1},
	} {
		result, err := render.Render(pipeline.File{Name: "f", Text: []byte(start + c.line)}, render.Options{Catalog: plugins.Catalog()})
		said := fmt.Sprint(err)
		if err == nil {
			said = fmt.Sprint(result.Notes, result.Absent)
		}
		if strings.Count(said, c.says) != c.times || strings.Contains(said, "hunter2") {
			t.Errorf("%s: want %q %d times, got %s", c.line, c.says, c.times, said)
		}
	}
}
