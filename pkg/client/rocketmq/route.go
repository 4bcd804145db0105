package rocketmq

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// RouteLifetime is how long to go on with what [Client.Route] said.
const RouteLifetime = 30 * time.Second

// Queue is one of a topic's logs.
type Queue struct {
	Broker string
	ID     int
}

func (q Queue) String() string {
	return fmt.Sprintf("%s/%d", q.Broker, q.ID)
}

// Route is where a topic's queues are.
type Route struct {
	Readable, Writable []Queue
	masters            map[string]string
}

// Route asks the first name server that knows the topic.
func (c *Client) Route(ctx context.Context) (*Route, error) {
	err := errors.New("there is no name server")
	for _, address := range c.NameServers {
		var reply *command
		if reply, err = c.call(ctx, address, command{Code: topicRoute, Fields: fields{"topic": c.Topic}}); err == nil {
			return parseRoute(reply.Body)
		}
	}
	return nil, fmt.Errorf("the topic %s: %w", c.Topic, err)
}

func parseRoute(body []byte) (*Route, error) {
	var data struct {
		BrokerDatas []struct {
			BrokerName  string
			BrokerAddrs map[string]string
		}
		QueueDatas []struct {
			BrokerName                          string
			Perm, ReadQueueNums, WriteQueueNums uint16
		}
	}
	// The name server leaves keys that are numbers without quotes.
	if err := json.Unmarshal(regexp.MustCompile(`([{,])(\d+):`).ReplaceAll(body, []byte(`$1"$2":`)), &data); err != nil {
		return nil, fmt.Errorf("the name server's answer: %w", err)
	}
	const mayRead, mayWrite, master = 4, 2, "0"
	route := &Route{masters: map[string]string{}}
	for _, broker := range data.BrokerDatas {
		route.masters[broker.BrokerName] = broker.BrokerAddrs[master]
	}
	for _, queues := range data.QueueDatas {
		for id := 0; id < int(queues.ReadQueueNums) && queues.Perm&mayRead != 0; id++ {
			route.Readable = append(route.Readable, Queue{queues.BrokerName, id})
		}
		for id := 0; id < int(queues.WriteQueueNums) && queues.Perm&mayWrite != 0 && route.masters[queues.BrokerName] != ""; id++ {
			route.Writable = append(route.Writable, Queue{queues.BrokerName, id})
		}
	}
	for _, queues := range [][]Queue{route.Readable, route.Writable} {
		slices.SortStableFunc(queues, func(a, b Queue) int { return cmp.Compare(a.Broker, b.Broker) })
	}
	return route, nil
}

// Place is a queue, and the address at which to reach it.
type Place struct {
	Queue
	address string
}

// Place finds a queue's master.
func (r *Route) Place(q Queue) Place {
	return Place{q, r.masters[q.Broker]}
}

// callQueue adds the fields that name a queue.
func (c *Client) callQueue(ctx context.Context, at Place, code int, f fields, accepted ...int) (*command, error) {
	if at.address == "" {
		return nil, fmt.Errorf("the broker %s has no master", at.Broker)
	}
	f["topic"], f["queueId"], f["bname"] = c.Topic, strconv.Itoa(at.ID), at.Broker
	return c.call(ctx, at.address, command{Code: code, Fields: f}, accepted...)
}
