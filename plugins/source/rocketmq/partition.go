package rocketmq

import (
	"hash/crc32"
	"slices"

	"github.com/numastash/numastash/pkg/client/rocketmq"
)

// partitionOf is a queue's number for Numaflow. It comes from the broker's name, so that
// it stays when other brokers come and go. Two queues with one number share a watermark.
func partitionOf(queue rocketmq.Queue) int32 {
	return int32(uint16(crc32.ChecksumIEEE([]byte(queue.Broker)) + uint32(queue.ID)))
}

func partitionsOf(queues []rocketmq.Queue) []int32 {
	numbers := make([]int32, len(queues))
	for i, queue := range queues {
		numbers[i] = partitionOf(queue)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
