package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/numastash/numastash/pkg/client/kafka"
	"github.com/numastash/numastash/pkg/retry"
)

// group speaks the protocol of consumer groups. kafka-go's ConsumerGroup cannot share one with other
// clients: it sends a subscription that they cannot read, and refuses theirs.
type group struct {
	*source
	coordinator atomic.Pointer[int32] // nil until it is found
	memberID    string
}

// membership is this member's place in one generation of the group.
type membership struct {
	memberID   string
	generation int32
	assigned   []partition
	// sharedOut is how many partitions of each topic this member gave out, if it leads the group.
	sharedOut map[string]int
}

const protocolType = "consumer"

// askCoordinator repeats a failed request once: a broker drops a connection whose login has expired, and a coordinator can move.
func askCoordinator[Response kmsg.Response](ctx context.Context, g *group, request kmsg.Request, code func(Response) int16) (response Response, err error) {
	for range 2 {
		var coordinator int32
		coordinator, err = g.findCoordinator(ctx)
		if err == nil {
			response, err = kafka.Ask[Response](ctx, g.client, coordinator, request)
		}
		if err == nil {
			err = kafka.CodeError(code(response))
		}
		if !isCoordinatorLost(err) {
			break
		}
		g.coordinator.Store(nil)
	}
	return response, err
}

func isCoordinatorLost(err error) bool {
	code, answered := errors.AsType[kafkago.Error](err)
	if !answered {
		return err != nil
	}
	return code == kafkago.NotCoordinatorForGroup || code == kafkago.GroupCoordinatorNotAvailable ||
		code == kafkago.GroupLoadInProgress || code == kafkago.BrokerNotAvailable
}

func (g *group) findCoordinator(ctx context.Context) (int32, error) {
	if known := g.coordinator.Load(); known != nil {
		return *known, nil
	}
	found, err := kafka.Ask[*kmsg.FindCoordinatorResponse](ctx, g.client, kafka.AnyBroker, &kmsg.FindCoordinatorRequest{CoordinatorKey: g.GroupID})
	if err != nil {
		return 0, err
	}
	if found.ErrorCode == 0 {
		g.coordinator.Store(&found.NodeID)
	}
	return found.NodeID, kafka.CodeError(found.ErrorCode)
}

// join returns when the group has drained, with this member in it. After an outage it
// comes back under the same id, which spares the group the wait for the old one to expire.
func (g *group) join(ctx context.Context, topics []string) (*membership, error) {
	for {
		joined, err := g.tryToJoin(ctx, topics)
		code, _ := errors.AsType[kafkago.Error](err)
		switch code {
		case kafkago.UnknownMemberId:
			g.memberID = ""
		case kafkago.MemberIDRequired, kafkago.RebalanceInProgress, kafkago.IllegalGeneration:
		default:
			return joined, err
		}
	}
}

func (g *group) tryToJoin(ctx context.Context, topics []string) (*membership, error) {
	session := g.SessionTimeoutMs.Milliseconds()
	joined, err := askCoordinator(ctx, g, &kmsg.JoinGroupRequest{
		Group: g.GroupID, MemberID: g.memberID, ProtocolType: protocolType, Protocols: g.PartitionAssignmentStrategy.offers(topics),
		SessionTimeoutMillis: int32(session), RebalanceTimeoutMillis: int32(min(2*session, 1<<31-1)),
	}, func(r *kmsg.JoinGroupResponse) int16 { return r.ErrorCode })
	if err == nil || errors.Is(err, kafkago.MemberIDRequired) {
		g.memberID = joined.MemberID
	}
	if err != nil {
		return nil, err
	}
	own := &membership{memberID: joined.MemberID, generation: joined.Generation}
	sync := &kmsg.SyncGroupRequest{Group: g.GroupID, MemberID: own.memberID, Generation: own.generation, ProtocolType: new(protocolType), Protocol: joined.Protocol}
	if joined.LeaderID == joined.MemberID {
		subscriptions := readSubscriptions(joined.Members)
		own.sharedOut, err = g.countPartitions(ctx, subscriptions.topics())
		if err != nil {
			return nil, err
		}
		sync.GroupAssignment = subscriptions.assign(*cmp.Or(joined.Protocol, new("")), own.sharedOut)
	}
	synced, err := askCoordinator(ctx, g, sync, func(r *kmsg.SyncGroupResponse) int16 { return r.ErrorCode })
	if err != nil {
		return nil, err
	}
	own.assigned, err = readAssignment(synced.MemberAssignment)
	return own, err
}

func (s *source) countPartitions(ctx context.Context, topics []string) (map[string]int, error) {
	leaders, err := s.client.Leaders(ctx, topics)
	counts := map[string]int{}
	for _, topic := range topics {
		counts[topic] = len(leaders[topic])
	}
	return counts, err
}

// heartbeat returns when the generation is over, or the coordinator has been away for so long that it may be.
func (g *group) heartbeat(ctx context.Context, own *membership) {
	interval := cmp.Or(g.HeartbeatIntervalMs.Duration, g.SessionTimeoutMs.Duration/10)
	for expiry := time.Now().Add(g.SessionTimeoutMs.Duration); retry.Sleep(ctx, interval) == nil; {
		session, cancel := context.WithDeadline(ctx, expiry)
		request := &kmsg.HeartbeatRequest{Group: g.GroupID, MemberID: own.memberID, Generation: own.generation}
		_, err := askCoordinator(session, g, request, func(r *kmsg.HeartbeatResponse) int16 { return r.ErrorCode })
		cancel()
		if err == nil {
			expiry = time.Now().Add(g.SessionTimeoutMs.Duration)
		} else if !isCoordinatorLost(err) || time.Now().After(expiry) {
			return
		}
	}
}

func (g *group) commit(ctx context.Context, own *membership, positions offsets) error {
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group, request.MemberID, request.Generation = g.GroupID, own.memberID, own.generation
	for topic, indexes := range byTopic(slices.Collect(maps.Keys(positions))) {
		commits := kmsg.OffsetCommitRequestTopic{Topic: topic}
		for _, index := range indexes {
			commit := kmsg.NewOffsetCommitRequestTopicPartition()
			commit.Partition, commit.Offset = index, positions[partition{topic, int(index)}]
			commits.Partitions = append(commits.Partitions, commit)
		}
		request.Topics = append(request.Topics, commits)
	}
	_, err := askCoordinator(ctx, g, request, func(r *kmsg.OffsetCommitResponse) (code int16) {
		for _, topic := range r.Topics {
			for _, answer := range topic.Partitions {
				code = cmp.Or(code, answer.ErrorCode)
			}
		}
		return code
	})
	if err != nil {
		return fmt.Errorf("committing for the group %s: %w", g.GroupID, err)
	}
	return nil
}

// leave frees this member's partitions at once. If it fails, the session's timeout does that.
func (g *group) leave(ctx context.Context) {
	if g.memberID != "" {
		request := &kmsg.LeaveGroupRequest{Group: g.GroupID, MemberID: g.memberID, Members: []kmsg.LeaveGroupRequestMember{{MemberID: g.memberID}}}
		_, _ = askCoordinator(ctx, g, request, func(r *kmsg.LeaveGroupResponse) int16 { return r.ErrorCode })
		g.memberID = ""
	}
}
