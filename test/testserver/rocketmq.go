package testserver

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// The users of a [RocketMQ], who share one key.
const (
	RocketAdmin      = "ann"
	RocketSubscriber = "subscriber" // has only the right Sub
	RocketPublisher  = "publisher"  // has only the right Pub
	RocketKey        = "hush-key"
)

// RocketMQ is a new topic on the broker b, which takes batches of up to 100,000 bytes: on the servers
// at TEST_ROCKETMQ_NAME_SERVER and TEST_ROCKETMQ_BROKER, or else in a stand-in. It shares no code with our client.
type RocketMQ struct {
	Gate
	// Address leads through the gate to both the name server and the broker.
	Address, Topic string

	tb         testing.TB
	answer     func(rocketFrame) (rocketFrame, error)
	standIn    *rocketStandIn // nil with real servers
	queues     int
	attributes string
}

// RocketMessage is a stored message.
type RocketMessage struct {
	Body, Properties string
	Flags            uint32
}

// NewRocketMQ makes the topic.
func NewRocketMQ(tb testing.TB, queues int) *RocketMQ {
	return newRocketMQ(tb, queues, "")
}

// NewBatchRocketMQ makes a topic of one queue that stores each [RocketMQ.AddInnerBatch] as one record.
func NewBatchRocketMQ(tb testing.TB) *RocketMQ {
	return newRocketMQ(tb, 1, "+queue.type=BatchCQ")
}

func newRocketMQ(tb testing.TB, queues int, attributes string) *RocketMQ {
	r := &RocketMQ{Topic: "t-" + rand.Text()[:12], tb: tb, attributes: attributes}
	listener := r.Listen(tb)
	r.Address = listener.Addr().String()
	if os.Getenv("TEST_ROCKETMQ_NAME_SERVER") == "" {
		r.standIn = &rocketStandIn{address: r.Address, topic: r.Topic, offsets: map[string]map[int]string{}}
		r.answer = r.standIn.answer
	} else {
		r.answer = r.forward
		r.addUser(RocketSubscriber, "Sub")
		r.addUser(RocketPublisher, "Pub")
	}
	r.setQueues(queues)
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			go r.serve(connection)
		}
	}()
	return r
}

func (r *RocketMQ) serve(connection net.Conn) {
	defer func() { _ = connection.Close() }()
	for {
		request, err := readRocketFrame(connection)
		if err != nil {
			return
		}
		reply, err := r.answer(request)
		if err != nil || reply.writeTo(connection) != nil {
			return
		}
	}
}

// forward asks a real server, and puts the gate's address into routes.
func (r *RocketMQ) forward(request rocketFrame) (rocketFrame, error) {
	broker := os.Getenv("TEST_ROCKETMQ_BROKER")
	server := broker
	if request.Code == rocketRoute {
		server = os.Getenv("TEST_ROCKETMQ_NAME_SERVER")
	}
	connection, err := net.Dial("tcp", server)
	if err != nil {
		return rocketFrame{}, err
	}
	defer func() { _ = connection.Close() }()
	if err := request.writeTo(connection); err != nil {
		return rocketFrame{}, err
	}
	reply, err := readRocketFrame(connection)
	if request.Code == rocketRoute {
		reply.body = bytes.ReplaceAll(reply.body, []byte(broker), []byte(r.Address))
	}
	return reply, err
}

// ask sends the administrator's request, whose fields are name=value, parted by spaces.
func (r *RocketMQ) ask(code int, fields string, body []byte) rocketFrame {
	r.tb.Helper()
	request := rocketFrame{Code: code, Language: "JAVA", Version: 400, Fields: map[string]string{"AccessKey": RocketAdmin}, body: body}
	for field := range strings.SplitSeq(fields, " ") {
		name, value, _ := strings.Cut(field, "=")
		request.Fields[name] = value
	}
	request.Fields["Signature"] = request.signature()
	reply, err := r.answer(request)
	if err != nil {
		r.tb.Fatal(err)
	}
	return reply
}

func (r *RocketMQ) must(code int, fields string, body []byte) rocketFrame {
	r.tb.Helper()
	reply := r.ask(code, fields, body)
	if reply.Code != 0 {
		r.tb.Fatalf("the request %d gets the code %d: %s", code, reply.Code, reply.Remark)
	}
	return reply
}

// await is needed because real servers learn of routes, and index messages, in the background.
func (r *RocketMQ) await(what string, isDone func() bool) {
	r.tb.Helper()
	for deadline := time.Now().Add(time.Minute); !isDone(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.tb.Fatal("RocketMQ does not show", what)
		}
	}
}

func (r *RocketMQ) addUser(name, right string) {
	r.ask(rocketCreateUser, "username="+name, fmt.Appendf(nil, `{"username":%q,"password":%q,"userType":"Normal"}`, name, RocketKey)) // it may exist
	r.must(rocketCreateACL, "subject=User:"+name, fmt.Appendf(nil, `{"subject":"User:%s","policies":[{"entries":[`+
		`{"resource":"Topic:*","actions":[%[2]q],"decision":"Allow"},{"resource":"Group:*","actions":[%[2]q],"decision":"Allow"}]}]}`, name, right))
}

func (r *RocketMQ) setQueues(count int) {
	r.queues = count
	r.must(rocketCreateTopic, fmt.Sprintf("topic=%s defaultTopic=TBW102 readQueueNums=%d writeQueueNums=%[2]d perm=6 topicFilterType=SINGLE_TAG order=false attributes=%s",
		r.Topic, count, r.attributes), nil)
	r.await("the topic", func() bool {
		return bytes.Contains(r.ask(rocketRoute, "topic="+r.Topic, nil).body, fmt.Appendf(nil, `"readQueueNums":%d,`, count))
	})
}

// Add stores messages in a queue, which may be the next new one. They get the flags of the first.
func (r *RocketMQ) Add(queue int, messages ...RocketMessage) {
	r.tb.Helper()
	if queue == r.queues {
		r.setQueues(queue + 1)
	}
	for batch := range slices.Chunk(messages, 500) {
		r.send(queue, "", batch)
	}
}

// AddInnerBatch stores messages as Java's producer does, whose batch has an id of its own.
func (r *RocketMQ) AddInnerBatch(messages ...RocketMessage) {
	r.tb.Helper()
	r.send(0, "UNIQ_KEY\x01"+rand.Text()+"\x02", messages)
}

// RocketBorn is the time of all that [RocketMQ.Add] stores.
var RocketBorn = time.Unix(1_700_000_000, 0)

func (r *RocketMQ) send(queue int, properties string, messages []RocketMessage) {
	r.tb.Helper()
	var batch []byte
	for _, m := range messages {
		size := 22 + len(m.Body) + len(m.Properties)
		batch = append(batch, pack(uint32(size), [12]byte{}, uint32(len(m.Body)), []byte(m.Body), uint16(len(m.Properties)), []byte(m.Properties))...)
	}
	r.must(rocketSendBatch, fmt.Sprintf("a=tests b=%s c=TBW102 d=4 e=%d f=%d g=%d h=0 i=%s m=true", r.Topic, queue, messages[0].Flags, RocketBorn.UnixMilli(), properties), batch)
	r.end(queue)
}

// end waits until all that a queue has stored can be pulled.
func (r *RocketMQ) end(queue int) int {
	r.await("its messages", func() bool {
		return r.standIn != nil || bytes.Contains(r.must(rocketRuntimeInfo, "topic="+r.Topic, nil).body, []byte(`"dispatchBehindBytes":"0"`))
	})
	reply := r.must(rocketMaxOffset, fmt.Sprintf("topic=%s queueId=%d", r.Topic, queue), nil)
	return reply.number("offset")
}

// Bodies returns those of all queues.
func (r *RocketMQ) Bodies() (bodies []string) {
	r.tb.Helper()
	for queue := range r.queues {
		for next, end := 0, r.end(queue); next < end; {
			reply := r.must(rocketPull, fmt.Sprintf("consumerGroup=tests topic=%s queueId=%d queueOffset=%d maxMsgNums=500 sysFlag=4 "+
				"commitOffset=0 suspendTimeoutMillis=0 subscription=* subVersion=0 expressionType=TAG", r.Topic, queue, next), nil)
			next = reply.number("nextBeginOffset")
			for records := reply.body; len(records) > 0; records = records[binary.BigEndian.Uint32(records):] {
				const bodyAt = 88
				bodies = append(bodies, string(records[bodyAt:][:binary.BigEndian.Uint32(records[bodyAt-4:])]))
			}
		}
	}
	return bodies
}

// Commit sets a group's offset in the first queue.
func (r *RocketMQ) Commit(group string, offset int) {
	r.tb.Helper()
	fields := "consumerGroup=" + group + " topic=" + r.Topic + " queueId=0 commitOffset=" + strconv.Itoa(offset)
	r.ask(rocketPull, fields+" queueOffset=0 maxMsgNums=1 sysFlag=4 suspendTimeoutMillis=0 subscription=* subVersion=0", nil) // which creates the group
	r.must(rocketUpdateOffset, fields, nil)
}

// Expire deletes each queue's messages before an offset. With real servers it skips the test.
func (r *RocketMQ) Expire(before int) {
	r.changeStandIn(func() { r.standIn.first = before })
}

// AnswerSends has them answered with a code. With real servers it skips the test.
func (r *RocketMQ) AnswerSends(code int) {
	r.changeStandIn(func() { r.standIn.sendCode = code })
}

func (r *RocketMQ) changeStandIn(change func()) {
	if r.standIn == nil {
		r.tb.Skip("only the stand-in does this on demand")
	}
	r.standIn.mu.Lock()
	defer r.standIn.mu.Unlock()
	change()
}
