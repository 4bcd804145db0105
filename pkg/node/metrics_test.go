package node_test

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
)

func countingHost(variables map[string]string) (*node.Host, *node.Tally) {
	sum := &node.Tally{}
	count := func(t node.Tally) {
		*sum = node.Tally{In: sum.In + t.In, Late: sum.Late + t.Late, Retries: sum.Retries + t.Retries}
	}
	return &node.Host{Catalog: nodetest.Catalog(), Variables: config.NewVariables(variables, nil), Link: node.Socket, Metrics: func(node.Measured) node.Counters { return count }}, sum
}

func TestAFilterCountsRetriesAndLateEvents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host, sum := countingHost(nil)
		mapper, err := host.NewMapper(node.DefineFilter(node.Info{Name: "f", FailureTag: node.Late}, func(_ struct{}, setup *node.Setup) (node.Filter, error) {
			budget := setup.NewRetryBudget("the server", time.Second)
			return node.FilterFunc(func(ctx context.Context, _ *event.Event) error {
				return budget.Do(ctx, func() error { return errors.New("down") })
			}), nil
		}))
		if err != nil {
			t.Fatal(err)
		}
		_, _, _ = mapper.Map(t.Context(), []event.Message{{Payload: []byte("{}"), IsLate: true}})
		if sum.In != 1 || sum.Late != 1 || sum.Retries < 2 || mapper.Retries() != int64(sum.Retries) {
			t.Errorf("it counted %+v, and %d retries", sum, mapper.Retries())
		}
	})
}

// topic has one message of a minute ago, and says that 70 wait in all.
type topic struct{}

func (topic) Read(_ context.Context, out *node.Output) error {
	out.SetBacklog(70)
	return out.Send(event.Message{Payload: []byte("{}"), EventTime: time.Now().Add(-time.Minute)})
}

func TestOneReplicaTellsOfASharedBacklog(t *testing.T) {
	for replica, events := range []int64{70, 0} {
		host, _ := countingHost(map[string]string{"NUMAFLOW_REPLICA": strconv.Itoa(replica)})
		feed, err := host.NewFeed(node.DefineSource(node.Info{Name: "topic", Codec: "json"}, func(_ struct{}, setup *node.Setup) (node.Source, error) {
			setup.Traits.Partitioned = true
			return topic{}, nil
		}))
		if err != nil {
			t.Fatal(err)
		}
		batch, _ := feed.Read(t.Context(), 1, time.Minute)
		if got := feed.MeasureBacklog(); got.Events != events || got.Lag.Round(time.Minute) != time.Minute {
			t.Errorf("replica %d has the backlog %+v", replica, got)
		}
		batch.Ack()
		if lag := feed.MeasureBacklog().Lag; lag != 0 {
			t.Errorf("the lag is %s when all is acknowledged", lag)
		}
	}
}
