package testserver

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// rocketStandIn answers as a name server and a broker of version 5 do, for one topic.
type rocketStandIn struct {
	address, topic string

	mu       sync.Mutex
	queues   [][]*rocketRecord // by offset, so an inner batch stands there once for each of its messages
	first    int
	offsets  map[string]map[int]string // by group, once the broker knows it
	sendCode int
}

type rocketRecord struct {
	RocketMessage
	offset, count int
	born          int64
}

// rocketRights says who, besides the administrator, may make a request. The queues' bounds need the right Get.
var rocketRights = map[int]string{
	rocketPull: RocketSubscriber, rocketQueryOffset: RocketSubscriber, rocketUpdateOffset: RocketSubscriber,
	rocketSendBatch: RocketPublisher, rocketMaxOffset: RocketAdmin, rocketMinOffset: RocketAdmin,
}

func (s *rocketStandIn) answer(request rocketFrame) (rocketFrame, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reply := s.handle(request)
	reply.Language, reply.Opaque, reply.Flag = "JAVA", request.Opaque, 1
	return reply, nil
}

func (s *rocketStandIn) handle(request rocketFrame) rocketFrame {
	queue, group, user := request.number("queueId"), request.Fields["consumerGroup"], request.Fields["AccessKey"]
	offset := func(value any) rocketFrame {
		return rocketFrame{Fields: map[string]string{"offset": fmt.Sprint(value)}}
	}
	switch code := request.Code; {
	case code == rocketRoute && request.Fields["topic"] != s.topic:
		return rocketFrame{Code: 17, Remark: "No topic route info in name server for the topic"}
	case code == rocketRoute:
		return rocketFrame{body: fmt.Appendf(nil, `{"brokerDatas":[{"brokerAddrs":{0:%q},"brokerName":"b","cluster":"c"}],"filterServerTable":{},`+
			`"queueDatas":[{"brokerName":"b","perm":6,"readQueueNums":%d,"topicSysFlag":0,"writeQueueNums":%[2]d}]}`, s.address, len(s.queues))}
	case request.Fields["Signature"] != request.signature():
		return rocketFrame{Code: 16, Remark: "check signature failed."}
	case user != RocketAdmin && rocketRights[code] != "" && rocketRights[code] != user:
		return rocketFrame{Code: 16, Remark: "User:" + user + " has no permission"}
	case code == rocketCreateTopic:
		s.queues = append(s.queues, make([][]*rocketRecord, request.number("readQueueNums")-len(s.queues))...)
	case code == rocketSendBatch:
		return s.store(request)
	case code == rocketPull:
		return s.pull(queue, group, request)
	case code == rocketQueryOffset && s.offsets[group][queue] == "":
		return rocketFrame{Code: 22, Remark: "Not found"}
	case code == rocketQueryOffset:
		return offset(s.offsets[group][queue])
	case code == rocketUpdateOffset && s.offsets[group] == nil:
		return rocketFrame{Code: 26, Remark: "Group " + group + " not exist!"}
	case code == rocketUpdateOffset:
		s.offsets[group][queue] = request.Fields["commitOffset"]
	case code == rocketMaxOffset:
		return offset(len(s.queues[queue]))
	case code == rocketMinOffset:
		return offset(s.first)
	}
	return rocketFrame{}
}

func (s *rocketStandIn) store(request rocketFrame) rocketFrame {
	switch {
	case !slices.Contains([]int{0, 10, 11, 12}, s.sendCode): // the last three come after storing
		return rocketFrame{Code: s.sendCode}
	case len(request.body) > 100_000:
		return rocketFrame{Code: 1, Remark: "java.lang.RuntimeException: message body size exceeded"}
	}
	queue := &s.queues[request.number("e")]
	add := func(m RocketMessage, count int) {
		record := &rocketRecord{m, len(*queue), count, int64(request.number("g"))}
		*queue = append(*queue, slices.Repeat([]*rocketRecord{record}, count)...)
	}
	var messages []RocketMessage
	for batch := bytes.NewBuffer(request.body); batch.Len() > 0; {
		batch.Next(16)
		body := batch.Next(int(binary.BigEndian.Uint32(batch.Next(4))))
		properties := batch.Next(int(binary.BigEndian.Uint16(batch.Next(2))))
		messages = append(messages, RocketMessage{string(body), string(properties), uint32(request.number("f"))})
	}
	if strings.Contains(request.Fields["i"], "UNIQ_KEY") {
		const isInnerBatch = 0xC0
		add(RocketMessage{string(request.body), request.Fields["i"], isInnerBatch}, len(messages))
	} else {
		for _, m := range messages {
			add(m, 1)
		}
	}
	return rocketFrame{Code: s.sendCode}
}

func (s *rocketStandIn) pull(queue int, group string, request rocketFrame) (reply rocketFrame) {
	if s.offsets[group] == nil {
		s.offsets[group] = map[int]string{}
	}
	records, next := s.queues[queue], request.number("queueOffset")
	switch {
	case request.number("sysFlag")&4 == 0:
		return rocketFrame{Code: 24, Remark: "the consumer's group info not exist"}
	case next < s.first:
		reply.Code, next = 21, s.first
	case next > len(records):
		reply.Code, next = 21, len(records)
	case next == len(records):
		reply.Code = 19
	}
	for end := min(len(records), next+min(32, request.number("maxMsgNums"))); reply.Code == 0 && next < end; {
		record := records[next]
		next = record.offset + record.count
		if record.matches(request.Fields["subscription"]) {
			reply.body = append(reply.body, record.encode(queue)...)
		}
	}
	if reply.Code == 0 && reply.body == nil {
		reply.Code = 20
	}
	reply.Fields = map[string]string{"nextBeginOffset": strconv.Itoa(next), "minOffset": strconv.Itoa(s.first), "maxOffset": strconv.Itoa(len(records))}
	return reply
}

// matches compares Java's hashes of the tags, and does not look into an inner batch.
func (r *rocketRecord) matches(subscription string) bool {
	hash := func(tag string) (h int32) {
		for _, letter := range tag {
			h = 31*h + letter
		}
		return h
	}
	_, rest, _ := strings.Cut(r.Properties, "TAGS\x01")
	tag, _, _ := strings.Cut(rest, "\x02")
	return subscription == "*" || slices.ContainsFunc(strings.Split(subscription, "||"), func(wanted string) bool {
		return hash(strings.TrimSpace(wanted)) == hash(tag)
	})
}

func (r *rocketRecord) encode(queue int) []byte {
	host := []byte{127, 0, 0, 1, 0, 0, 0, 1}
	stored := pack(uint32(0xDAA320A7), uint32(0), uint32(queue), uint32(0), int64(r.offset), int64(0), r.Flags, r.born, host, r.born+1, host, uint32(0), int64(0),
		uint32(len(r.Body)), []byte(r.Body), []byte("\x01t"), uint16(len(r.Properties)), []byte(r.Properties))
	return pack(uint32(4+len(stored)), stored)
}
