package studio

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/internal/tool/pipetest"
	"github.com/numastash/numastash/pkg/internal/tool/trace"
	"github.com/numastash/numastash/pkg/node"
)

const (
	maxSampleBytes = 16 << 20
	maxSampleLines = 100_000
	// A trial ends early at these, and shows the events that it has traced so far.
	maxTrialBytes = 256 << 20
	maxTrialTime  = 30 * time.Second
	// A trial keeps about so many steps at first. Those of later events are worked out when they are asked for.
	maxKeptSteps = 100_000
	// A filter whose server is down says so after this.
	maxServerWait = 5 * time.Second
)

// sample is what the user tries.
type sample struct {
	Text string `json:"text"`
	// Bytes, in its place, are those of a file that is not Unicode: a compressed one, Parquet, or text in another charset.
	Bytes []byte `json:"bytes"`
	// At and Stubs are as the flags of trace. They may be empty.
	At    string `json:"at"`
	Stubs string `json:"stubs"`
}

// trial is a sample with its traces. As many as fit are kept, because a second run need not give the same.
type trial struct {
	tally
	id       string
	sample   sample
	pipeline *pipeline.Pipeline
	entry    *pipeline.Vertex
	host     node.Host
	// A block is as many events as have their steps recorded in one run.
	blockSize int

	showing sync.Mutex // of a trace, which is cleared of secrets only then
	// retraced are the traces of the block that was last run again, by their numbers.
	retraced map[int]*trace.Trace
}

type trialView struct {
	ID string `json:"id"`
	// Events counts those of the sample, and Results those that windows have given.
	Events  int              `json:"events"`
	Results int              `json:"results"`
	Counts  map[place]*count `json:"counts"`
	Reasons []reason         `json:"reasons"`
	// Cut says why not all of the sample was traced.
	Cut string `json:"cut"`
}

// endsEarly is a limit at which a trial still has its result.
type endsEarly struct{ error }

func (s *Studio) try(r *http.Request, given sample) (*trialView, error) {
	if given.Bytes != nil {
		given.Text = string(given.Bytes)
	}
	if len(given.Text) > maxSampleBytes {
		return nil, tooLarge("the sample is larger than the limit of %s", humanize.IBytes(maxSampleBytes))
	}
	if strings.Count(strings.TrimSuffix(given.Text, "\n"), "\n") >= maxSampleLines {
		return nil, tooLarge("the sample has more than the limit of %s lines", humanize.Comma(maxSampleLines))
	}
	current := s.files.current()
	if !current.isValid {
		return nil, errors.New("the pipeline has errors: mend those first")
	}
	secrets := concealerOf(current.pipeline)
	t := &trial{id: rand.Text(), sample: given, pipeline: current.pipeline, tally: tally{graph: current.graph, counts: map[place]*count{}}}
	t.host, t.blockSize = s.dryHost(), max(1, maxKeptSteps/current.view.countNodes())
	err := t.run(r.Context(), current.findings)
	view := &trialView{ID: t.id, Counts: t.counts, Reasons: t.reasons.commonest(secrets)}
	if limit, ok := errors.AsType[endsEarly](err); ok {
		view.Cut = limit.Error()
	} else if err != nil {
		return nil, errors.New(secrets.hideInMessage(err.Error()))
	}
	for _, e := range t.events {
		view.Events = max(view.Events, e.Number)
	}
	view.Results = len(t.events) - view.Events
	s.trials.keep(t)
	return view, nil
}

func (t *trial) run(ctx context.Context, findings []pipeline.Finding) (err error) {
	if t.entry, err = t.pipeline.Entry(t.sample.At); err != nil {
		return err
	}
	t.host.Stubs, err = pipetest.ParseStubs("the stubs", cmp.Or(strings.TrimSpace(t.sample.Stubs), "{}"))
	if err != nil {
		return err
	}
	if err := t.pipeline.BlockingErrors(findings, t.entry, t.host.Stubs); err != nil {
		return fmt.Errorf("%w\nA stub can stand in for a step that cannot run here, as in geoip: {}", err)
	}
	return t.trace(ctx, 0, func(one *trace.Trace) error {
		if t.bytes >= maxTrialBytes {
			return errFull
		}
		t.add(one)
		return nil
	})
}

var errFull = endsEarly{fmt.Errorf("their traces fill the limit of %s", humanize.IBytes(maxTrialBytes))}

// trace runs the sample, and records the steps of one block.
func (t *trial) trace(ctx context.Context, block int, yield func(*trace.Trace) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, maxTrialTime, endsEarly{fmt.Errorf("that took the limit of %s", maxTrialTime)})
	defer cancel()
	var mu sync.Mutex // a run that was stopped may not have ended
	hasEnded := false
	isInBlock := func(number int) bool { return t.blockOf(number) == block }
	input := node.Sample{Reader: strings.NewReader(t.sample.Text), IsUTF8: t.sample.Bytes == nil}
	err := trace.RunBriefly(ctx, t.pipeline, t.host, t.entry, input, isInBlock, func(one *trace.Trace) error {
		mu.Lock()
		defer mu.Unlock()
		if hasEnded {
			return context.Canceled
		}
		return yield(one)
	})
	mu.Lock()
	defer mu.Unlock()
	hasEnded = true
	return err
}

func (t *trial) blockOf(number int) int {
	return (number - 1) / t.blockSize
}

// withSteps returns a trace that is not brief. The sample runs again from its start, since a step may remember earlier events.
func (t *trial) withSteps(ctx context.Context, one *trace.Trace) (*trace.Trace, error) {
	if !one.IsBrief {
		return one, nil
	}
	if known := t.retraced[one.Number]; known != nil {
		return known, nil
	}
	block, kept := t.blockOf(one.Number), tally{graph: t.graph, counts: map[place]*count{}}
	t.retraced = map[int]*trace.Trace{}
	err := t.trace(ctx, block, func(next *trace.Trace) error {
		if next.Number == 0 || next.IsBrief && next.Number < one.Number {
			return nil
		}
		if next.IsBrief || kept.bytes >= maxTrialBytes && next.Number > one.Number {
			return errFull
		}
		kept.add(next) // which measures it, and hides the logins in its failures
		t.retraced[next.Number] = next
		return nil
	})
	if known := t.retraced[one.Number]; known != nil {
		return known, nil
	}
	return nil, fmt.Errorf("the steps of this event cannot be worked out: %s", concealerOf(t.pipeline).hideInMessage(fmt.Sprint(err)))
}

// trials has the latest few, so that two tabs do not displace each other's.
type trials struct {
	mu     sync.Mutex
	latest []*trial
	saving sync.Mutex // of the test file
}

func (all *trials) keep(t *trial) {
	const kept = 2
	all.mu.Lock()
	defer all.mu.Unlock()
	all.latest = append(all.latest, t)
	all.latest = slices.Delete(all.latest, 0, max(0, len(all.latest)-kept))
}

// find returns the trial that a request's path names.
func (all *trials) find(r *http.Request) (*trial, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, t := range all.latest {
		if t.id == r.PathValue("trial") {
			return t, nil
		}
	}
	return nil, refusal{http.StatusGone, errors.New("these traces are no longer kept: try the events again")}
}
