package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// member is this replica in its group. It works on goroutines of its own, so that it takes part
// in rebalances while Read waits for a slow pipeline.
type member struct {
	*source
	start      *survey
	isBatch    bool
	setBacklog func(int64)
	// reading ends before the membership does, which the last commit still needs.
	reading context.Context
	leaving context.Context
	id      string

	deliveries chan delivery
	problems   chan error
	ended      chan error
}

// delivery is what goes from one partition to the goroutine of Read.
type delivery struct {
	from     *claim
	messages []event.Message
	lost     error // records that cannot be read any more
	acked    func()
}

const (
	leaveTimeout = 5 * time.Second
	// Numaflow asks for the backlog so often.
	watchInterval = 5 * time.Second
)

func (s *source) newMember(reading context.Context, start *survey, out *node.Output) *member {
	return &member{
		source: s, start: start, isBatch: !out.Streams(), setBacklog: out.SetBacklog, reading: reading,
		deliveries: make(chan delivery), problems: make(chan error, 1), ended: make(chan error, 1),
	}
}

// forward sends deliveries on until the end, or until there is a problem to tell of.
func (m *member) forward(ctx context.Context, out *node.Output) error {
	for {
		select {
		case d := <-m.deliveries:
			err := out.SendFrom(d.from.number, d.messages...)
			if d.lost != nil {
				err = cmp.Or(err, out.Fail(node.Input{Name: d.from.String()}, d.lost))
			}
			if err == nil {
				err = out.AfterAck(d.acked)
			}
			if err != nil {
				return retry.Permanent(err)
			}
		case err := <-m.problems:
			return err
		case err := <-m.ended:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func offer(to chan<- error, err error) {
	select {
	case to <- err:
	default:
	}
}

// backOff tells of a failure that follows so many others, and waits.
func (m *member) backOff(ctx context.Context, err error, earlier int) {
	if ctx.Err() == nil {
		offer(m.problems, m.client.Explain(err))
		_ = m.client.Pause(ctx, err, earlier) // the caller sees that ctx has ended
		m.client.Reset()
	}
}

// insist calls until that succeeds, and reports whether it did before ctx ended.
func (m *member) insist(ctx context.Context, call func() error) bool {
	for failures := 0; ctx.Err() == nil; failures++ {
		err := call()
		if err == nil {
			return true
		}
		m.backOff(ctx, err, failures)
	}
	return false
}

// join keeps the replica in its group until leave is called, which commits once more.
func (m *member) join() (leave func()) {
	var cancel context.CancelFunc
	m.leaving, cancel = context.WithCancel(context.Background())
	left := make(chan struct{})
	go func() {
		defer close(left)
		for m.leaving.Err() == nil {
			m.insist(m.leaving, m.subscribe)
		}
	}()
	return func() {
		cancel()
		select {
		case <-left:
		case <-time.After(leaveTimeout): // kafka-go cannot interrupt a request to the group
			m.log.Warn("the group did not answer in time, so the last position may not be committed", "group", m.GroupID)
		}
	}
}

// subscribe is a member for as long as the partitions to read stay the same. Watching them here
// serves patterns too, and unlike kafka-go's watcher it does not ask for a deleted topic to be created.
func (m *member) subscribe() error {
	ctx, cancel := context.WithCancel(m.leaving)
	defer cancel()
	partitions, err := m.subscription(ctx)
	if err != nil {
		return err
	}
	if len(partitions) == 0 {
		m.setBacklog(0)
		offer(m.problems, errors.New("no topic matches TOPICS_PATTERN yet"))
		return retry.Sleep(ctx, m.MetadataMaxAgeMs.Duration)
	}
	m.dismissFormerSelf(ctx)
	group, err := kafkago.NewConsumerGroup(m.groupConfig(partitions))
	if err != nil {
		return err
	}
	defer group.Close() //nolint:errcheck // it is always nil
	go func() { m.watch(ctx, partitions); cancel() }()
	for {
		next, err := group.Next(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, kafkago.RebalanceInProgress):
		case err != nil:
			return err
		default:
			m.id = next.MemberID
			next.Start((&generation{member: m, group: next, partitions: partitions}).run)
		}
	}
}

// subscription is the partitions to read now. A batch keeps to those that it saw first.
func (m *member) subscription(ctx context.Context) ([]partition, error) {
	partitions, err := m.list(ctx)
	if m.isBatch {
		partitions = m.start.partitions
	}
	return partitions, err
}

// dismissFormerSelf spares the group the wait for the member that we were before an outage.
func (m *member) dismissFormerSelf(ctx context.Context) {
	if m.id == "" {
		return
	}
	request := &kafkago.LeaveGroupRequest{GroupID: m.GroupID, Members: []kafkago.LeaveGroupRequestMember{{ID: m.id}}}
	if _, err := m.client.LeaveGroup(ctx, request); err == nil {
		m.id = ""
	}
}

func (m *member) groupConfig(partitions []partition) kafkago.ConsumerGroupConfig {
	var topics []string
	for _, p := range partitions {
		topics = append(topics, p.topic)
	}
	return kafkago.ConsumerGroupConfig{
		ID: m.GroupID, Brokers: m.Brokers, Dialer: m.client.Dialer, Topics: slices.Compact(topics),
		GroupBalancers: []kafkago.GroupBalancer{m.PartitionAssignmentStrategy.balancer},
		SessionTimeout: m.SessionTimeoutMs.Duration, RebalanceTimeout: 2 * m.SessionTimeoutMs.Duration, Timeout: m.RequestTimeoutMs.Duration,
		HeartbeatInterval: cmp.Or(m.HeartbeatIntervalMs.Duration, m.SessionTimeoutMs.Duration/10),
	}
}

// watch keeps the backlog up to date, and returns when there are other partitions to read.
func (m *member) watch(ctx context.Context, partitions []partition) {
	for {
		now, err := m.subscription(ctx)
		if err == nil && !slices.Equal(now, partitions) {
			return
		}
		m.setBacklog(m.backlog(ctx, partitions))
		if retry.Sleep(ctx, min(watchInterval, m.MetadataMaxAgeMs.Duration)) != nil {
			return
		}
	}
}

// backlog is -1 if it is unknown. Those who fetch tell of the reason.
func (m *member) backlog(ctx context.Context, partitions []partition) int64 {
	ends, err := m.start.ends, error(nil)
	if !m.isBatch {
		ends, err = m.bounds(ctx, partitions, kafkago.LastOffset, m.isolation())
	}
	lag, lagErr := m.lag(ctx, partitions, ends)
	if err != nil || lagErr != nil {
		return -1
	}
	return lag
}
