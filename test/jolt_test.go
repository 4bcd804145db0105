package test

import (
	"testing"

	"github.com/numastash/numastash/test/testkit"
)

func TestAPIOrdersExample(t *testing.T) {
	t.Parallel()
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		dir := withExamples(t)
		numastash(t, dir, "run", grpc, "examples/api-orders/pipeline.yaml")
		for name, want := range map[string]string{
			"orders": `{"shop":"lyon","id":9007199254740993,"state":"PAID","placed_at":"2026-03-04T09:14:31Z","customer":"Corner Shop","skus":["tea-100","pot-1l"],"total":33.5}
{"shop":"lyon","id":9007199254740994,"placed_at":"2026-03-04T10:02:00Z","customer":"Café am Markt","skus":["cup-2"],"total":3.25,"state":"OPEN"}
`,
			"other-responses": `{"error":{"code":503,"message":"The shop is being updated"},"tags":["_splitterfailure"]}
`,
		} {
			if got := testkit.ReadFile(t, dir, "out", name+".jsonl"); got != want {
				t.Errorf("%s gives these %s:\n%s\nwant:\n%s", grpc, name, got, want)
			}
		}
	}
}
