package opensearch

import (
	"fmt"

	"github.com/numastash/numastash/pkg/kit/bulk"
)

// sendInOrder keeps the order of each document's operations. Numaflow offers those that failed again before
// any new one, so it is enough that all of a document's operations after one that failed fail too.
// That does some of them twice. One that is not repeatable is therefore not sent until those before it are done.
func sendInOrder(operations []*operation, retriesRejected bool, send func([]*operation)) {
	failures := map[target]error{}
	for len(operations) > 0 {
		var now []*operation
		now, operations = nextRound(operations, failures)
		send(now)
		for _, o := range now {
			if earlier := failures[o.target]; earlier != nil {
				o.Err = earlier
			} else if o.Err != nil && (retriesRejected || !bulk.IsRefused(o.Err)) {
				failures[o.target] = fmt.Errorf("an earlier event for this document is not stored yet: %s", o.Err.Error()) // not wrapped, as it is no refusal
			}
		}
	}
}

// nextRound fails the operations that follow a failure, and splits the others into those that can go together and those that wait.
func nextRound(operations []*operation, failures map[target]error) (now, later []*operation) {
	const sent, waiting = 1, 2
	states := make(map[target]uint8, len(operations))
	for _, o := range operations {
		switch state := states[o.target]; {
		case failures[o.target] != nil:
			o.Err = failures[o.target]
		case state == waiting, state == sent && !o.isRepeatable:
			states[o.target], later = waiting, append(later, o)
		default:
			states[o.target], now = sent, append(now, o)
		}
	}
	return now, later
}
