package file

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

// A story is played on the source's own goroutine, so no timing is involved. Its letters are:
//
//	w  the program writes a line     r  the log is rotated
//	p  the source makes a pass       s  it surveys, and blocks before it has read
//	h  its sink holds it up          c  it goes on reading after s
//	q  the files become quiet        |  it stops, and starts again at its next step
//
// Each ends with a pass. Lines are lost in those that want a report, and an event will do for a warning.
func TestGapsInRotatedFiles(t *testing.T) {
	for name, c := range map[string]struct {
		story  string
		kept   int
		header string
		want   string
	}{
		"an empty log, and the source is held up":         {"wpr p h wr wr wr wr", 2, "", "event"},
		"an empty log, and the source is stopped":         {"wpr p | wr wr wr", 2, "", "event"},
		"an empty log that was never rotated":             {"p | wr wr wr", 2, "", "warning"},
		"only empty files are left":                       {"wpr p h wr wr r r", 2, "", "event"},
		"an empty file is left beside the deleted one":    {"wpr p h wr wr r wr", 2, "", "event"},
		"empty files were known, and others are left":     {"wpr pr pr p | wr wr r r", 2, "", "warning"},
		"a log that holds only its header":                {"wpr p | wr wr wr", 2, "id\n", "event"},
		"the file that waits to be read is deleted":       {"pwr s h wr wr r wr c", 2, "", "event"},
		"the log is gone while it is read":                {"wpw s h r wr wr wr c", 2, "", "event"},
		"a stop comes before the second look":             {"wpr p h wr wr wr s |", 2, "", "event"},
		"one file is kept":                                {"wpr p | wr wr r", 1, "", "event"},
		"an empty log is rotated day after day":           {"wp rpqpp rpqpp rpqpp rpqpp | rp | rp", 2, "", ""},
		"an empty log gets lines and is rotated at once":  {"wp rpqpp wrpqpp wrpqpp | wrp", 2, "", ""},
		"the first rotation of a short log":               {"wp wr", 1, "", ""},
		"all files since the last known one are kept":     {"wp | wr r wr", 3, "", ""},
		"a log with a header is rotated day after day":    {"wp rpqpp wrpqpp wrpqpp | wrp", 2, "id\n", ""},
		"one file is kept, and the source misses nothing": {"wp wrwp wrwp q p wrwp | wrwp", 1, "", ""},
	} {
		for _, d := range rotationModes() {
			t.Run(name+"/"+d.String(), func(t *testing.T) {
				d.kept, d.header = c.kept, c.header
				lost, report := d.play(t, c.story)
				if (lost > 0) != (c.want != "") || report != c.want && (c.want != "warning" || report != "event") {
					t.Errorf("%d lines are lost, and the report is %q, want %q", lost, report, c.want)
				}
			})
		}
	}
}

func TestALogThatIsRewrittenWithoutACopyIsCounted(t *testing.T) {
	d := rotatedLog{copytruncate: true}
	if lost, report := d.play(t, "wp wr w"); lost != 1 || report != "warning" {
		t.Errorf("%d lines are lost, and the report is %q", lost, report)
	}
}

// A file that holds only a header is the start of every other.
func TestLogsWithAHeaderRepeatAndHideNothing(t *testing.T) {
	for _, story := range []string{"wp rr wp r | r", "wprhrshrwrwrcpr|wp", "wprrswrcprqppwshrwrwrcrp", "pwprr|s|wshrwrwrcrw", "pwprr||hs|wshrwrwrcrw", "ppwrprshrwrwrcpwqrpr"} {
		for _, d := range rotationModes() {
			d.kept, d.header = 2, "id\n"
			if lost, report := d.play(t, story); lost > 0 && report == "" {
				t.Errorf("%s, %s: %d lines are lost without a report", &d, story, lost)
			}
		}
	}
}

func TestEveryLossInARandomStoryIsReported(t *testing.T) {
	random, modes := rand.New(rand.NewPCG(1, 1)), rotationModes()
	steps := []string{"w", "w", "w", "r", "r", "r", "r", "p", "p", "h", "q", "|", "s|", "swrc", "shrwrwrc"}
	for range 200 {
		d := modes[random.IntN(len(modes))]
		d.kept = []int{1, 2, 2, 99}[random.IntN(4)]
		d.header = []string{"", "id\n"}[random.IntN(2)]
		story := []string{"p", "wp"}[random.IntN(2)]
		for range 12 {
			story += steps[random.IntN(len(steps))]
		}
		lost, report := d.play(t, story)
		if lost > 0 && report == "" || d.kept == 99 && story[0] == 'w' && report != "" {
			t.Errorf("%s, %d kept, header %q, %s: %d lines are lost, and the report is %q", &d, d.kept, d.header, story, lost, report)
		}
	}
}

// rotatedLog does what logrotate does, by a clock of its own.
type rotatedLog struct {
	copytruncate bool
	// plain is how many of the rotated files are not compressed.
	plain, kept  int
	glob, header string

	t       *testing.T
	path    string
	clock   time.Time
	written int
}

func rotationModes() (modes []rotatedLog) {
	for _, copytruncate := range []bool{false, true} {
		for _, plain := range []int{0, 1, 99} {
			for _, glob := range []string{"", "*"} {
				modes = append(modes, rotatedLog{copytruncate: copytruncate, plain: plain, glob: glob})
			}
		}
	}
	return modes
}

func (d *rotatedLog) String() string {
	return fmt.Sprintf("copytruncate=%t,plain=%d,app.log%s", d.copytruncate, d.plain, d.glob)
}

func (d *rotatedLog) must(err error) {
	if err != nil {
		d.t.Error(err)
	}
}

func (d *rotatedLog) put(path string, flag int, content []byte) {
	handle, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
	d.must(err)
	_, err = handle.Write(content)
	d.clock = d.clock.Add(100 * time.Millisecond)
	d.must(errors.Join(err, handle.Close(), os.Chtimes(path, time.Time{}, d.clock)))
}

func (d *rotatedLog) write() {
	d.written++
	d.put(d.path, os.O_APPEND, fmt.Appendln(nil, "line", d.written))
}

func (d *rotatedLog) name(count int) string {
	return fmt.Sprint(d.path, ".", count)
}

func (d *rotatedLog) rotate() {
	for count := min(d.kept, 40); count > 0; count-- {
		_ = os.Rename(d.name(count), d.name(count+1))
		_ = os.Rename(d.name(count)+".gz", d.name(count+1)+".gz")
	}
	if d.copytruncate {
		content, err := os.ReadFile(d.path)
		d.must(err)
		d.put(d.name(1), 0, content)
	} else {
		d.must(os.Rename(d.path, d.name(1)))
	}
	d.put(d.path, os.O_TRUNC, []byte(d.header))
	if last := d.name(d.plain + 1); d.plain < 99 {
		d.compress(last)
	}
	_ = os.Remove(d.name(d.kept + 1))
	_ = os.Remove(d.name(d.kept+1) + ".gz")
}

func (d *rotatedLog) compress(path string) {
	info, err := os.Stat(path)
	if err != nil {
		return
	}
	content, _ := os.ReadFile(path)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(content)
	_ = packer.Close()
	d.put(path+".gz", 0, packed.Bytes())
	d.must(errors.Join(os.Chtimes(path+".gz", time.Time{}, info.ModTime()), os.Remove(path)))
}

// play returns how many lines have not come, and the strongest report.
func (d *rotatedLog) play(t *testing.T, story string) (lost int, report string) {
	t.Chdir(t.TempDir())
	// Files of that age are quiet, and still kept open.
	d.t, d.path, d.clock = t, "app.log", time.Now().Add(-7*time.Minute)
	d.put(d.path, 0, []byte(d.header))
	variables := map[string]string{"FILE_PATH": d.path + d.glob, "FILE_MODE": "streaming", "FILE_INTERVAL": "1m", "STATE_URL": "file://" + t.TempDir()}
	var texts []string
	var log bytes.Buffer
	for run := range strings.SplitSeq(story+"p", "|") {
		whileStopped := len(run) - len(strings.TrimLeft(run, "wrhq "))
		for _, step := range run[:whileStopped] {
			d.must(d.step(t.Context(), &follower{}, step))
		}
		texts = append(texts, d.run(variables, &log, run[whileStopped:])...)
	}
	switch {
	case slices.Contains(texts, "_sourcefailure"):
		report = "event"
	case strings.Contains(log.String(), "may be lost"):
		report = "warning"
	}
	lines := slices.DeleteFunc(texts, func(text string) bool { return !strings.HasPrefix(text, "line") })
	if len(slices.Compact(slices.Sorted(slices.Values(lines)))) < len(lines) {
		t.Errorf("%s, %d kept, %s: a line has come twice: %q", d, d.kept, story, lines)
	}
	return d.written - len(lines), report
}

func (d *rotatedLog) run(variables map[string]string, log io.Writer, steps string) (texts []string) {
	definition := node.DefineSource(Node.Info, func(s settings, setup *node.Setup) (node.Source, error) {
		built, err := build(s, setup)
		built.(*source).since = time.Now().Add(-time.Hour).UnixNano()
		return &steppedSource{built.(*source), d, steps}, err
	})
	host := node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(variables, nil), Link: node.Socket, Log: slog.New(slog.NewTextHandler(log, nil))}
	feed, err := host.NewFeed(definition)
	if err != nil {
		d.t.Fatal(err)
	}
	for {
		batch, err := feed.Read(d.t.Context(), 100, time.Minute)
		if err != nil {
			if !errors.Is(err, io.EOF) {
				d.t.Error(err)
			}
			d.must(feed.Close())
			return texts
		}
		texts = append(texts, nodetest.Texts(batch.Messages)...)
		batch.Ack()
	}
}

func (d *rotatedLog) step(ctx context.Context, f *follower, step rune) error {
	switch step {
	case 'w':
		d.write()
	case 'r':
		d.rotate()
	case 'p':
		return f.pass(ctx)
	case 's':
		return f.survey()
	case 'c':
		return f.readFiles(ctx)
	case 'h':
		f.surveyedAt = f.surveyedAt.Add(-time.Hour)
	case 'q':
		for _, file := range f.files {
			file.changedAt = file.changedAt.Add(-time.Hour)
		}
	}
	return nil
}

type steppedSource struct {
	*source
	log   *rotatedLog
	steps string
}

func (s *steppedSource) Read(ctx context.Context, out *node.Output) error {
	f := newFollower(s.source, out)
	defer f.close()
	for _, step := range s.steps {
		if err := s.log.step(ctx, f, step); err != nil {
			return err
		}
	}
	return nil
}
