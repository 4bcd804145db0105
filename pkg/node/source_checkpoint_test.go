package node_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

// ticker sends the number of its run, and its execution time.
type ticker struct {
	From string
	next int
}

var tick = node.DefineSource(node.Info{Name: "tick", Batch: true}, func(t ticker, _ *node.Setup) (node.Source, error) { return &t, nil })

func (t *ticker) Origin() string                         { return t.From }
func (t *ticker) Restore(position json.RawMessage) error { return json.Unmarshal(position, &t.next) }
func (t *ticker) Position() (json.RawMessage, error)     { return json.Marshal(t.next) }

func (t *ticker) Read(_ context.Context, out *node.Output) error {
	first := t.next
	return errors.Join(
		out.Send(nodetest.Messages(strconv.Itoa(first), out.Execution().First.Format(time.RFC3339))...),
		out.AfterAck(func() { t.next = first + 1 }))
}

func TestCheckpoint(t *testing.T) {
	type variables = map[string]string
	const firstStart, laterStart = "2026-01-01T09:00:00+09:00", "2026-02-02T09:00:00+09:00"
	edit := func(old, replacement string) func(string) string {
		return func(text string) string { return strings.Replace(text, old, replacement, 1) }
	}
	for name, c := range map[string]struct {
		edit func(string) string
		runs []variables // after a first one
		want []string    // of the last
	}{
		"it resumes, at the first execution time": {runs: []variables{{}, {}}, want: []string{"2", firstStart}},
		"another vertex has its own":              {runs: []variables{{"NUMAFLOW_VERTEX_NAME": "other"}}, want: []string{"0", laterStart}},
		"another origin":                          {runs: []variables{{"TICK_FROM": "b"}}, want: []string{"made for a, not for b; to start again from the beginning, give STATE_RESET a new value"}},
		"another codec":                           {runs: []variables{{"TICK_CODEC": "json"}}, want: []string{"with the codec raw, not with json"}},
		"another number of shards":                {runs: []variables{{"TICK_SHARDS": "2"}}, want: []string{"for 1 shards, not for 2"}},
		"a changed digit":                         {edit: edit(`"position":1`, `"position":7`), runs: []variables{{}}, want: []string{"checkpoint-0: it is damaged"}},
		"an empty file":                           {edit: func(string) string { return "" }, runs: []variables{{}}, want: []string{"it is damaged"}},
		"a cut file, again and again":             {edit: func(s string) string { return s[:len(s)-1] }, runs: []variables{{}, {}}, want: []string{"it is damaged"}},
		"a newer version":                         {edit: edit("checkpoint 1", "checkpoint 2"), runs: []variables{{}}, want: []string{"format version 2"}},
		"a reset starts again":                    {edit: edit("1", "x"), runs: []variables{{"STATE_RESET": "1"}}, want: []string{"0", laterStart}},
		"but only once for each value":            {runs: []variables{{}, {"STATE_RESET": "1"}, {"STATE_RESET": "1"}}, want: []string{"1", laterStart}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			base := variables{"STATE_URL": "file://" + dir, "TICK_FROM": "a", "NUMASTASH_NOW": laterStart, "NUMASTASH_TIMEZONE": "Asia/Seoul"}
			got, err := nodetest.StartSource(t, tick, base, variables{"NUMASTASH_NOW": firstStart}).All()
			if path := filepath.Join(dir, "default/local/tick/checkpoint-0"); c.edit != nil {
				stored, _ := os.ReadFile(path)
				_ = os.WriteFile(path, []byte(c.edit(string(stored))), 0o600)
			}
			for _, run := range c.runs {
				got, err = nodetest.StartSource(t, tick, base, run).All()
			}
			if len(c.want) == 1 && (len(got) > 0 || err == nil || !strings.Contains(err.Error(), c.want[0])) || len(c.want) > 1 && !slices.Equal(nodetest.Payloads(got), c.want) {
				t.Errorf("got %q and %v, want %q", nodetest.Payloads(got), err, c.want)
			}
		})
	}
}
