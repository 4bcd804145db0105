package test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestNothingIsLostOrRepeatedInOpenSearch(t *testing.T) {
	t.Parallel()
	server, dir, lines := testserver.NewOpenSearch(t), t.TempDir(), testkit.Numbers(0, *faultEvents)
	server.Create(2)
	chaos := newChaos(t, *faultSeed, 1, &server.Gate)
	pod := chaos.newPod(
		testkit.Command("source file", map[string]string{
			"FILE_PATH": testkit.WriteFile(t, dir, "log", strings.Join(lines, "\n")+"\n"), "FILE_MODE": "batch",
			"STATE_URL": "file://" + t.TempDir(), "STATE_INTERVAL": "200ms",
		}),
		testkit.Command("sink opensearch", map[string]string{"OPENSEARCH_HOSTS": server.URL, "OPENSEARCH_INDEX": server.Index}))
	pod.faultEvery = 1250
	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute+time.Duration(len(lines))*5*time.Millisecond)
	defer stop()
	pod.run(ctx, func([]byte) {}, func() bool { return pod.isExhausted(ctx) })
	chaos.end()

	var stored []string
	for _, document := range server.Documents() {
		stored = append(stored, asJSON(t, string(document.Source))["message"].(string))
	}
	report := chaos.report()
	t.Logf("%d lines, %d kills, %d outages (%d in mid-reply): %d events were written, and there are %d documents",
		len(lines), report.kills, report.outages, report.cuts, pod.stored, len(stored))
	slices.Sort(stored)
	slices.Sort(lines)
	if !slices.Equal(stored, lines) || report.kills < len(lines)/1000 {
		t.Error("the documents are not the lines, or there were too few kills")
	}
}
