package studio

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/internal/engine/flow"
	"github.com/numastash/numastash/pkg/internal/tool/pipetest"
	"github.com/numastash/numastash/pkg/internal/tool/trace"
	"github.com/numastash/numastash/pkg/node"
)

// A test with more lines is of no use to its reader.
const maxTestLines = 1000

type testRequest struct {
	Name string `json:"name"`
}

type savedTest struct {
	File string `json:"file"`
	YAML string `json:"yaml"`
}

// saveTest adds an event's lines, and what comes of them, to the pipeline's test file. The page has no say in the path.
func (s *Studio) saveTest(r *http.Request, request testRequest) (*savedTest, error) {
	t, one, err := s.findEvent(r)
	if err != nil {
		return nil, err
	}
	if current := s.files.current(); current.pipeline != t.pipeline || current.view.IsOutdated {
		return nil, errors.New("the pipeline's file has changed, so a test would not record what you see here")
	}
	if t.sample.Bytes != nil {
		return nil, errors.New("a test holds only lines of Unicode, which this file is not: paste the event's lines, and save it then")
	}
	draft := pipetest.Draft{Name: strings.TrimSpace(request.Name), Stubs: t.sample.Stubs}
	if only, err := t.pipeline.Entry(""); err != nil || only != t.entry {
		draft.At = t.entry.Name
	}
	if draft.In, err = t.inputOf(r.Context(), s.dryHost(), one.Number); err != nil {
		return nil, err
	}
	draft.CheckSinks = func(reached []string) error { return checkSinks(one, reached) }
	path := t.pipeline.At.File
	further := slices.DeleteFunc(slices.Clone(s.options.Paths), func(other string) bool { return other == path })
	s.trials.saving.Lock()
	defer s.trials.saving.Unlock()
	options := pipetest.Options{Catalog: s.options.Read.Catalog, Environ: s.options.Read.Environ, Timeout: maxTrialTime}
	text, err := pipetest.Add(r.Context(), path, further, draft, options)
	if err != nil {
		return nil, errors.New(concealerOf(t.pipeline).hideInMessage(err.Error()))
	}
	return &savedTest{File: pipetest.PathFor(path), YAML: t.pipeline.Redact(text)}, nil
}

// checkSinks refuses a test that misses a sink which the page has shown. It may reach more, through windows or a line's other events.
func checkSinks(one *trace.Trace, reached []string) error {
	for _, d := range deliveriesOf(one.Visit) {
		if !slices.Contains(reached, d.Sink) {
			return fmt.Errorf("in a test the event does not reach %s, as it does here: a test has its file's own now, set and stubs, no --set, and no earlier events", d.Sink)
		}
	}
	return nil
}

// inputOf returns the lines that an event was made of, after those before the first event, such as a CSV's header.
// Only the codec knows where an event starts, so it is asked how many there are in ever shorter starts of the sample.
// A window's result, whose number is 0, needs all lines.
func (t *trial) inputOf(ctx context.Context, host node.Host, number int) ([]string, error) {
	lines := strings.Split(strings.ReplaceAll(strings.TrimPrefix(t.sample.Text, "\uFEFF"), "\r\n", "\n"), "\n")
	eventsIn := func(lines []string) int {
		return t.countEvents(ctx, host, node.Sample{Reader: strings.NewReader(strings.Join(lines, "\n")), IsUTF8: true})
	}
	startOf := func(number int) int {
		return sort.Search(len(lines), func(i int) bool { return eventsIn(lines[:i+1]) >= number })
	}
	own, want := lines, eventsIn(lines)
	if number > 0 {
		start := min(startOf(number), len(lines)-1)
		before, through := eventsIn(lines[:start]), eventsIn(lines[:start+1]) // one line may hold several events
		own = slices.Concat(withoutBlankEnds(lines[:startOf(1)]), withoutBlankEnds(lines[start:max(start, startOf(through+1))]))
		want = through - before
	}
	own = withoutBlankEnds(own)
	if len(own) > maxTestLines {
		return nil, tooLarge("this test would need %d lines, and the limit is %d: try fewer", len(own), maxTestLines)
	}
	for _, items := range [][]string{own, slices.DeleteFunc(slices.Clone(own), isBlank), {strings.Join(own, "\n")}} {
		if want > 0 && t.countEvents(ctx, host, node.Sample{Items: items}) == want {
			return items, nil
		}
	}
	return nil, fmt.Errorf("the lines of event %d cannot be told from the others: try that event alone, and save it then", number)
}

func isBlank(line string) bool {
	return strings.TrimSpace(line) == ""
}

func withoutBlankEnds(lines []string) []string {
	for len(lines) > 0 && isBlank(lines[0]) {
		lines = lines[1:]
	}
	for len(lines) > 0 && isBlank(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// countEvents reads a sample as the trial's entry does. It counts up to the end or an error.
func (t *trial) countEvents(ctx context.Context, host node.Host, sample node.Sample) (count int) {
	feed, err := t.entry.SampleFeed(host, sample)
	if err != nil {
		return 0
	}
	defer feed.Close() //nolint:errcheck // a sample has nothing to close
	for {
		batch, err := feed.Read(ctx, flow.DefaultBatchSize, time.Second)
		if err != nil {
			return count
		}
		count += len(batch.Messages)
		batch.Ack()
	}
}
