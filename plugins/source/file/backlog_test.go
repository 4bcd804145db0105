package file_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/source/file"
	"github.com/numastash/numastash/test/testkit"
)

func TestTheBacklogGrowsWhileTheSourceIsHeldUp(t *testing.T) {
	t.Parallel()
	const lines = 20_000
	text, dir := strings.Repeat(strings.Repeat("x", 99)+"\n", lines), t.TempDir()
	first, second := testkit.WriteFile(t, dir, "a.log", text), testkit.WriteFile(t, dir, "b.log", text)
	testkit.Check(t, os.Chtimes(first, time.Time{}, time.Now().Add(-time.Hour)))
	source := nodetest.StartSource(t, file.Node, map[string]string{"FILE_PATH": dir + "/*.log", "FILE_MODE": "streaming", "FILE_INTERVAL": "10ms"})
	_, err := source.Take(1, time.Minute)
	testkit.Check(t, err)
	size := int64(len(text))
	if b := source.MeasureBacklog(); b.Bytes <= size || b.Bytes >= 2*size || b.Events == 0 || b.Lag.Round(time.Hour) != time.Hour {
		t.Errorf("of two files of %d bytes, the backlog is %+v", size, b)
	}
	log, err := os.OpenFile(second, os.O_APPEND|os.O_WRONLY, 0)
	testkit.Check(t, err)
	_, err = log.WriteString(text + "half a line")
	testkit.Check(t, err)
	testkit.Check(t, log.Close())
	if b := source.MeasureBacklog(); b.Bytes <= 2*size {
		t.Errorf("after %d more bytes, the backlog is %+v", size, b)
	}
	_, err = source.Take(3*lines-1, time.Minute)
	testkit.Check(t, err)
	testkit.Await(t, "an empty backlog", func() bool { return source.MeasureBacklog() == node.Backlog{} })
}
