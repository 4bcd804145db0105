package kafka

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// strategy is an assignor's name in the group's protocol.
type strategy string

const byRange, roundRobin, sticky, cooperativeSticky = "range", "roundrobin", "sticky", "cooperative-sticky"

func (s *strategy) UnmarshalText(text []byte) error {
	switch strings.TrimPrefix(strings.ToLower(strings.TrimSpace(string(text))), "org.apache.kafka.clients.consumer.") {
	case "range", "rangeassignor":
		*s = byRange
	case "round_robin", "roundrobin", "roundrobinassignor":
		*s = roundRobin
	default:
		return fmt.Errorf("%s is not supported: this Kafka client has range and round_robin", text)
	}
	return nil
}

// offers puts this strategy first. The others let us into a group whose members know only one of those.
func (s strategy) offers(topics []string) []kmsg.JoinGroupRequestProtocol {
	subscription := (&kmsg.ConsumerMemberMetadata{Topics: topics}).AppendTo(nil) // in version 0, which every client reads
	offers := []kmsg.JoinGroupRequestProtocol{{Name: string(s), Metadata: subscription}}
	for _, other := range []string{byRange, roundRobin, sticky, cooperativeSticky} {
		if other != string(s) {
			offers = append(offers, kmsg.JoinGroupRequestProtocol{Name: other, Metadata: subscription})
		}
	}
	return offers
}

// subscriptions is what each member of the group reads, by its id.
type subscriptions map[string]kmsg.ConsumerMemberMetadata

func readSubscriptions(members []kmsg.JoinGroupResponseMember) subscriptions {
	all := subscriptions{}
	for _, member := range members {
		var subscription kmsg.ConsumerMemberMetadata
		_ = subscription.ReadFrom(member.ProtocolMetadata) // kafka-go's ends early, but after its topics
		all[member.MemberID] = subscription
	}
	return all
}

func (all subscriptions) topics() []string {
	var topics []string
	for _, subscription := range all {
		topics = append(topics, subscription.Topics...)
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// assign is the leader's work. A sticky group gets ranges, which move only when its members change.
func (all subscriptions) assign(protocol string, partitionCounts map[string]int) []kmsg.SyncGroupRequestGroupAssignment {
	var balancer kafkago.GroupBalancer = kafkago.RangeGroupBalancer{}
	if protocol == roundRobin {
		balancer = kafkago.RoundRobinGroupBalancer{}
	}
	var members []kafkago.GroupMember
	for id, subscription := range all {
		members = append(members, kafkago.GroupMember{ID: id, Topics: subscription.Topics})
	}
	var partitions []kafkago.Partition
	for topic, count := range partitionCounts {
		for index := range count {
			partitions = append(partitions, kafkago.Partition{Topic: topic, ID: index})
		}
	}
	// A cooperative member reads on through a rebalance. It joins again once it has given up what it loses.
	var owners map[partition]string
	if protocol == cooperativeSticky {
		owners = all.owners()
	}
	shares := balancer.AssignGroups(members, partitions)
	var assignments []kmsg.SyncGroupRequestGroupAssignment
	for id := range all {
		var share []partition
		for topic, indexes := range shares[id] {
			for _, index := range indexes {
				if owner, isOwned := owners[partition{topic, index}]; !isOwned || owner == id {
					share = append(share, partition{topic, index})
				}
			}
		}
		assignments = append(assignments, kmsg.SyncGroupRequestGroupAssignment{MemberID: id, MemberAssignment: writeAssignment(share)})
	}
	return assignments
}

func (all subscriptions) owners() map[partition]string {
	owners := map[partition]string{}
	for _, id := range slices.Sorted(maps.Keys(all)) {
		for _, owned := range all[id].OwnedPartitions {
			for _, index := range owned.Partitions {
				owners[partition{owned.Topic, int(index)}] = id
			}
		}
	}
	return owners
}

func writeAssignment(partitions []partition) []byte {
	var assignment kmsg.ConsumerMemberAssignment
	for topic, indexes := range byTopic(partitions) {
		assignment.Topics = append(assignment.Topics, kmsg.ConsumerMemberAssignmentTopic{Topic: topic, Partitions: indexes})
	}
	return assignment.AppendTo(nil)
}

func readAssignment(data []byte) ([]partition, error) {
	if len(data) == 0 { // the leader left this member out
		return nil, nil
	}
	var assignment kmsg.ConsumerMemberAssignment
	if err := assignment.ReadFrom(data); err != nil {
		return nil, fmt.Errorf("the group's leader sent an assignment that cannot be read: %w", err)
	}
	var partitions []partition
	for _, topic := range assignment.Topics {
		for _, index := range topic.Partitions {
			partitions = append(partitions, partition{topic.Topic, int(index)})
		}
	}
	slices.SortFunc(partitions, partition.compare)
	return partitions, nil
}
