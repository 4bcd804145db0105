package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/letter"
	"github.com/numastash/numastash/pkg/retry"
)

type sinkSettings struct {
	OnReject  string `default:"block" oneof:"block,fallback,forward" desc:"What to do with an event that the destination will never take: keep failing, send it to the vertex's fallback sink, or forward it as a dead letter to the onSuccess sink."`
	OnSuccess string `default:"ack" oneof:"ack,forward" desc:"With forward, each stored event also goes to the vertex's onSuccess sink."`
	ID        string `desc:"The name in metrics and logs."`
}

// Status is a sink's answer for one message.
type Status uint8

// The answers that Numaflow takes from a sink.
const (
	Stored    Status = iota
	Failed           // try again, by the vertex's retry strategy
	Fallback         // send it to the fallback sink
	Forwarded        // done with; send Result.Forward to the onSuccess sink
)

// Result is a sink's answer for one message.
type Result struct {
	Status  Status
	Reason  string
	Forward *event.Message
}

// Writer is a sink as a vertex. It is safe for concurrent use.
type Writer struct {
	*reporter
	*lifecycle
	sink   Sink
	store  *storeAccess
	common sinkSettings
	// onRejectName is that option's variable.
	onRejectName string
	vertex       string
	keepsNothing bool

	mu        sync.Mutex
	event     *event.Event
	refusals  []refusal
	allStored []Result // shared by all answers without a failure
	pause     *backoff.ExponentialBackOff
	// blocked is how many events of the batch that is being retried are counted as rejected.
	blocked int
}

// NewWriter makes a sink.
func (h *Host) NewWriter(d *Definition) (*Writer, error) {
	scope := h.Variables.Scope(d.Name)
	return build(h, d, scope, func(setup *Setup) *Writer {
		w := &Writer{lifecycle: setup.lifecycle, sink: d.newSink(scope, setup), common: config.Load[sinkSettings](scope), event: setup.newEvent(), store: setup.store}
		w.reporter = setup.newReporter(d, cmp.Or(w.common.ID, d.Name))
		w.onRejectName, w.vertex = scope.Name("ON_REJECT"), setup.Place.Vertex
		w.keepsNothing = setup.Traits.KeepsNothing
		w.pause = retry.NewBackoff()
		if h.Secondary && w.common.OnReject != "block" {
			scope.Report(config.Wrongf("ON_REJECT", "a fallback or onSuccess sink has no fallback of its own"))
		}
		if w.ForwardsRejected() && w.UsesOnSuccess() {
			scope.Report(config.Wrongf("ON_REJECT", "cannot be forward when ON_SUCCESS is, since one sink would get both kinds of event"))
		}
		if h.Secondary && w.UsesOnSuccess() {
			scope.Report(config.Wrongf("ON_SUCCESS", "a fallback or onSuccess sink has no onSuccess sink of its own"))
		}
		return w
	})
}

// Connect tries the sink's destination and its store.
func (w *Writer) Connect(ctx context.Context) error {
	connector, _ := w.sink.(Connector)
	return w.variables.RedactError(w.store.connect(ctx, connector))
}

// KeepsNothing reports whether the sink has that trait.
func (w *Writer) KeepsNothing() bool {
	return w.keepsNothing
}

// StateURL is the store in which the sink keeps data, or "".
func (w *Writer) StateURL() string {
	return w.store.url()
}

// UsesFallback reports whether the vertex must have a fallback sink.
func (w *Writer) UsesFallback() bool {
	return w.common.OnReject == "fallback"
}

// ForwardsRejected reports whether the vertex must have an onSuccess sink for dead letters.
func (w *Writer) ForwardsRejected() bool {
	return w.common.OnReject == "forward"
}

// UsesOnSuccess reports whether the vertex must have an onSuccess sink for what is stored.
func (w *Writer) UsesOnSuccess() bool {
	return w.common.OnSuccess == "forward"
}

// Write answers for each message, in results that must not be changed. It holds back an answer with failures, longer each time that none is stored:
// Numaflow's default is to retry every millisecond, and to stop the pod after a minute of that.
func (w *Writer) Write(ctx context.Context, batch []event.Message) ([]Result, error) {
	if err := w.Start(); err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	start := time.Now()
	w.refusals = append(w.refusals[:0], make([]refusal, len(batch))...)
	delivery := &Delivery{messages: batch, event: w.event, refusals: w.refusals, reporter: w.reporter}
	delivery.RetriesRejected = w.common.OnReject == "block"
	err := guard(func() error { return w.sink.Write(ctx, delivery) })
	// A panic would come again with the same events.
	_, isPanic := errors.AsType[*panicked](err)
	outcome, retried, forwards := attempt{events: len(batch), spent: time.Since(start)}, false, w.UsesOnSuccess()
	results := w.newResults(len(batch), err == nil && !forwards && !slices.ContainsFunc(delivery.refusals, refusal.isSet))
	for i, own := range delivery.refusals {
		if own.err == nil && err == nil && !forwards { // the zero Result says that it is stored
			continue
		}
		reason := cmp.Or(own.err, err)
		results[i] = w.answer(&batch[i], reason, own.final || isPanic)
		if reason != nil {
			outcome.failed++
		}
		if own.final || isPanic {
			outcome.rejected++
		}
		retried = retried || results[i].Status == Failed
	}
	w.count(ctx, outcome)
	if !retried || outcome.failed < len(batch) {
		w.pause.Reset()
	}
	if retried {
		_ = retry.Sleep(ctx, w.pause.NextBackOff()) // the answer is due either way
	}
	return results, nil
}

func (w *Writer) newResults(count int, areAllStored bool) []Result {
	if !areAllStored {
		return make([]Result, count)
	}
	if len(w.allStored) < count {
		w.allStored = make([]Result, 2*count)
	}
	return w.allStored[:count:count]
}

func (w *Writer) answer(m *event.Message, err error, final bool) Result {
	switch {
	case err == nil && w.UsesOnSuccess():
		return Result{Status: Forwarded, Forward: m}
	case err == nil:
		return Result{Status: Stored}
	case final && w.UsesFallback():
		w.warn("a rejected event goes to the fallback sink", err)
		return Result{Status: Fallback, Reason: w.reason(err)}
	case final && w.ForwardsRejected():
		w.warn("a rejected event goes to the onSuccess sink", err)
		failure := letter.Failure{Vertex: w.vertex, Sink: w.id, Error: w.reason(err)}
		return Result{Status: Forwarded, Reason: failure.Error, Forward: new(newLetter(w.event, m, failure))}
	case final:
		w.warn(fmt.Sprintf("a rejected event blocks the sink; a fallback sink and %s=fallback would let it pass", w.onRejectName), err)
	default:
		w.warn("could not store an event", err)
	}
	return Result{Status: Failed, Reason: w.reason(err)}
}

// Close closes the sink, after the batch that it is writing.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.lifecycle.Close()
}
