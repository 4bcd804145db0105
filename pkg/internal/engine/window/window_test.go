package window_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/engine/window"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/pkg/state"
)

// list gives "keys start-end: the events' seconds".
var list = node.DefineReducer(node.Info{Name: "list"}, func(struct{}, *node.Setup) (node.Reducer, error) {
	return node.Holding(node.TableFunc(func(_ context.Context, table *node.Table, out *node.Results) error {
		text := fmt.Appendf(nil, "%s %d-%d:", node.JoinKeys(out.Window.Keys), out.Window.Start.Unix(), out.Window.End.Unix())
		for i := range table.Len() {
			text = fmt.Appendf(text, " %s", strings.TrimSpace(string(table.Payload(i))))
		}
		return out.Emit(out.Raw(text))
	})), nil
})

type driver struct {
	*window.Set
	t       *testing.T
	outputs []string
}

func newDriver(t *testing.T, shape window.Shape) *driver {
	return &driver{Set: window.NewSet(shape, nodetest.Reduction(t, list, nil)), t: t}
}

func (d *driver) emit(m event.Message) error {
	d.outputs = append(d.outputs, string(m.Payload))
	return nil
}

func (d *driver) must(err error) {
	if d.t.Helper(); err != nil {
		d.t.Fatal(err)
	}
}

// idOf gives an id to a step such as a5!, which is one event however often it comes.
func (*driver) idOf(step string) event.ID {
	if !strings.HasSuffix(step, "!") {
		return event.ID{}
	}
	return event.NewID(step)
}

// play takes steps: a5 is an event with the key a at second 5, >5 moves the watermark there, and $ ends the input.
func (d *driver) play(steps ...string) {
	for _, step := range steps {
		var second int64
		_, _ = fmt.Sscan(step[1:], &second)
		switch step[0] {
		case '$':
			d.must(d.Advance(d.t.Context(), window.End, d.emit))
		case '>':
			d.must(d.Advance(d.t.Context(), window.Mark(second*1000), d.emit))
		default:
			payload := []byte(step[1:] + strings.Repeat(" ", int(second%3+3)%3*padding))
			late, err := d.Add(d.t.Context(), &event.Message{Payload: payload, Keys: []string{step[:1]}, EventTime: time.Unix(second, 0), ID: d.idOf(step)}, d.emit)
			if d.must(err); late {
				d.outputs = append(d.outputs, "late "+step)
			}
		}
	}
}

const padding = 8000 // so that a log has several segments

var (
	fixed    = window.Shape{Length: 10 * time.Second, Slide: 10 * time.Second, Keyed: true}
	sliding  = window.Shape{Length: 10 * time.Second, Slide: 4 * time.Second, Keyed: true}
	sessions = window.Shape{Timeout: 5 * time.Second, Keyed: true}
	patient  = window.Shape{Timeout: 5 * time.Second, Keyed: true, Lateness: 3 * time.Second}
)

func TestWindows(t *testing.T) {
	for _, c := range []struct {
		shape       window.Shape
		steps, want string
	}{
		{fixed, "b9 a10 a0 a-1 >9", "a -10-0: -1"},
		{fixed, "b9 a10 a0 >10 a9 a10 $", "a 0-10: 0|b 0-10: 9|late a9|a 10-20: 10 10"},
		{window.Shape{Length: time.Minute, Slide: time.Minute}, "a1 b2 $", node.Unkeyed + " 0-60: 1 2"},
		{sliding, "a9 a10 $", "a 0-10: 9|a 4-14: 9 10|a 8-18: 9 10"},
		{sessions, "a0 a5 b1 $", "a 0-5: 0|b 1-6: 1|a 5-10: 5"},
		{sessions, "a8 a0 a16 a4 a12 >20 a20 >25", "a 0-25: 0 4 8 12 16 20"},
		{patient, "a0 >7 a4 >8", "late a4|a 0-5: 0"},
		{patient, "a0 >7", ""},
	} {
		d := newDriver(t, c.shape)
		if d.play(strings.Fields(c.steps)...); strings.Join(d.outputs, "|") != c.want {
			t.Errorf("%s: %s gives %q, want %q", c.shape, c.steps, d.outputs, c.want)
		}
	}
}

func openStore(t *testing.T, dir string) state.Store {
	store, err := (&state.Settings{URL: "file://" + dir}).Open(nil, "")
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func TestARestartAfterAnySaveChangesNoResult(t *testing.T) {
	for seed := range uint64(16) {
		random, shape := rand.New(rand.NewPCG(seed, 1)), []window.Shape{fixed, sliding, sessions, patient}[seed%4]
		dir, whole := t.TempDir(), newDriver(t, shape)
		var outputs []string
		for now := 0; now < 80; {
			d := newDriver(t, shape)
			d.must(d.Restore(t.Context(), openStore(t, dir), true, d.emit))
			var steps []string
			for range random.IntN(12) {
				steps = append(steps, fmt.Sprintf("%c%d", 'a'+random.IntN(3), now+random.IntN(14)))
			}
			if now += random.IntN(16); now < 80 {
				steps = append(steps, fmt.Sprint(">", now))
			} else {
				steps = append(steps, "$")
			}
			whole.play(steps...)
			d.play(steps...)
			d.must(d.Save(t.Context()))
			d.must(d.Clear(t.Context()))
			d.Close()
			outputs = append(outputs, d.outputs...)
		}
		if !slices.Equal(outputs, whole.outputs) {
			t.Errorf("seed %d: with restarts\n%q\nwithout\n%q", seed, outputs, whole.outputs)
		}
		left, _ := filepath.Glob(dir + "/windows/*/*")
		if _, err := os.Stat(dir + "/windows/progress"); err == nil || left != nil {
			t.Errorf("seed %d: the log is not cleared at the end: %q", seed, left)
		}
	}
}

// The sample was written by "a0 a3 b12 b15 >9".
func TestAStoredLogOpens(t *testing.T) {
	restore := func(shape window.Shape, change func(segment string)) (*driver, error) {
		dir, d := t.TempDir(), newDriver(t, shape)
		d.must(os.CopyFS(dir, os.DirFS("testdata/version-1")))
		change(dir + "/windows/events/0000000000000000")
		return d, d.Restore(t.Context(), openStore(t, dir), true, d.emit)
	}
	d, err := restore(sessions, func(string) {})
	d.must(err)
	if d.play("a8", "b18", "$"); !slices.Equal(d.outputs, []string{"late a8", "b 12-23: 12 15 18"}) {
		t.Errorf("it gives %q", d.outputs)
	}
	if _, err := restore(fixed, func(string) {}); err == nil || !strings.Contains(err.Error(), "holds open sessions with timeout 5s") {
		t.Errorf("other windows give %v", err)
	}
	if _, err := restore(sessions, func(path string) { _ = os.Truncate(path, 50) }); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a damaged segment gives %v", err)
	}
}

// restart saves a driver's log, and opens it with another.
func (d *driver) restart(dir string, shape window.Shape) (*driver, error) {
	d.must(d.Save(d.t.Context()))
	d.Close()
	next := newDriver(d.t, shape)
	d.t.Cleanup(next.Close)
	return next, next.Restore(d.t.Context(), openStore(d.t, dir), true, next.emit)
}

func TestAnEventThatComesAgainCountsOnce(t *testing.T) {
	for name, c := range map[string]struct {
		shape               window.Shape
		before, after, want string
	}{
		"in an open window":     {fixed, "a0! a3!", "a3! a6! $", "a 0-10: 0! 3! 6!"},
		"in overlapping ones":   {sliding, "a9!", "a9! $", "a 0-10: 9!|a 4-14: 9!|a 8-18: 9!"},
		"in a session":          {sessions, "a0! a3!", "a0! a3! $", "a 0-8: 0! 3!"},
		"after its window":      {fixed, "a0! a12! >11", "a0! a12! a3! $", "late a3!|a 10-20: 12!"},
		"after the input's end": {fixed, "a0! $", "a0! a3! $", "a 0-10: 3!"},
		"but not without an id": {fixed, "a0", "a0 $", "a 0-10: 0 0"},
	} {
		dir := t.TempDir()
		d, err := newDriver(t, c.shape).restart(dir, c.shape)
		d.must(err)
		d.play(strings.Fields(c.before)...)
		for range 2 {
			d, err = d.restart(dir, c.shape)
			d.must(err)
		}
		if d.play(strings.Fields(c.after)...); strings.Join(d.outputs, "|") != c.want {
			t.Errorf("%s: got %q, want %q", name, d.outputs, c.want)
		}
	}
}

func TestALogThatLacksAFileIsRefused(t *testing.T) {
	for _, name := range []string{"events/0000000000000000", "events/0000000000000001", "events/0000000000000002", "progress"} {
		dir := t.TempDir()
		d, err := newDriver(t, fixed).restart(dir, fixed)
		d.must(err)
		for _, steps := range []string{"a2 a2 a2 a2 a2", "a5 a5 a5 a5 a5", "a0"} {
			d.play(strings.Fields(steps)...)
			d.must(d.Save(t.Context()))
		}
		d.must(os.Remove(dir + "/windows/" + name))
		if _, err := d.restart(dir, fixed); err == nil || !strings.Contains(err.Error(), name+" is missing") {
			t.Errorf("without %s: %v", name, err)
		}
	}
}

func TestSegmentsOfClosedWindowsAreDeleted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		d, err := newDriver(t, fixed).restart(dir, fixed)
		d.must(err)
		for start := 0; start < 100; start += 10 {
			d.play(slices.Repeat([]string{fmt.Sprint("a", start+1)}, 10)...)
			d.play(fmt.Sprint(">", start))
			d.must(d.Save(t.Context()))
			time.Sleep(time.Minute)
		}
		if left, _ := filepath.Glob(dir + "/windows/events/*"); len(left) > 2 {
			t.Errorf("the log still has %q", left)
		}
	})
}

func TestAReleasedWatermarkInTheFarFutureIsTakenBack(t *testing.T) {
	dir, farAhead := t.TempDir(), window.MarkOf(time.Now().AddDate(10, 0, 0))
	body := fmt.Appendf(nil, `{"shape":%q,"watermark":%d,"closed_through":%[2]d}`, fixed, farAhead)
	d := newDriver(t, fixed)
	d.must(openStore(t, dir).Put(t.Context(), "windows/progress", state.Format{Name: "window-progress", Version: 1}.Wrap(body)))
	d, err := d.restart(dir, fixed)
	d.must(err)
	if d.play(fmt.Sprint("a", time.Now().Unix()+60), "$"); len(d.outputs) != 1 || strings.HasPrefix(d.outputs[0], "late") {
		t.Errorf("a present event gives %.50q", d.outputs)
	}
}

// A source that takes the time of reading gives an event another time when it comes again.
func TestAResultThatComesAgainIsTheSame(t *testing.T) {
	dir := t.TempDir()
	killed, err := newDriver(t, fixed).restart(dir, fixed)
	killed.must(err)
	killed.play("a0!")
	killed.must(killed.Save(t.Context()))
	killed.play("a9!", ">10")
	killed.Close()
	d := newDriver(t, fixed)
	d.must(d.Restore(t.Context(), openStore(t, dir), true, d.emit))
	_, err = d.Add(t.Context(), &event.Message{Payload: []byte("9!"), Keys: []string{"a"}, EventTime: time.Unix(12, 0), ID: d.idOf("a9!")}, d.emit)
	d.must(err)
	if d.play("$"); !slices.Equal(d.outputs, killed.outputs) {
		t.Errorf("it gave %q, and now gives %q", killed.outputs, d.outputs)
	}
}
