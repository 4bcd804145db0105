package testserver

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// RocketMQ is a stand-in for a name server and one broker, which has the topic t and takes batches
// of up to 100,000 bytes. It shares no code with our client. Requests must be signed by ann with hush-key.
type RocketMQ struct {
	Gate
	Address string

	mu      sync.Mutex
	queues  [][]RocketMessage
	first   int
	offsets map[string]map[int]string // by group, once the broker knows it
	refusal int
}

// RocketMessage is a stored message.
type RocketMessage struct {
	Body, Properties string
	Flags            uint32
}

type rocketFrame struct {
	Code     int               `json:"code"`
	Language string            `json:"language"`
	Opaque   int               `json:"opaque"`
	Flag     int               `json:"flag"`
	Remark   string            `json:"remark,omitempty"`
	Fields   map[string]string `json:"extFields,omitempty"`
	body     []byte
}

// NewRocketMQ starts one.
func NewRocketMQ(tb testing.TB, queues int) *RocketMQ {
	r := &RocketMQ{queues: make([][]RocketMessage, queues), offsets: map[string]map[int]string{}}
	listener := r.Listen(tb)
	r.Address = listener.Addr().String()
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			go r.serve(connection)
		}
	}()
	return r
}

func (r *RocketMQ) locked(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	work()
}

// Add stores messages in a queue, which may be the next new one.
func (r *RocketMQ) Add(queue int, messages ...RocketMessage) {
	r.locked(func() {
		if queue == len(r.queues) {
			r.queues = append(r.queues, nil)
		}
		r.queues[queue] = append(r.queues[queue], messages...)
	})
}

// Queues returns all messages.
func (r *RocketMQ) Queues() (queues [][]RocketMessage) {
	r.locked(func() { queues = slices.Clone(r.queues) })
	return queues
}

// Expire deletes each queue's messages before an offset.
func (r *RocketMQ) Expire(before int) {
	r.locked(func() { r.first = before })
}

// RefuseSends has them answered with a code.
func (r *RocketMQ) RefuseSends(code int) {
	r.locked(func() { r.refusal = code })
}

func (r *RocketMQ) serve(connection net.Conn) {
	defer func() { _ = connection.Close() }()
	for {
		var lengths [2]uint32
		if binary.Read(connection, binary.BigEndian, &lengths) != nil || lengths[0] > 16<<20 {
			return
		}
		var request, reply rocketFrame
		frame := make([]byte, lengths[0]-4)
		if _, err := io.ReadFull(connection, frame); err != nil || json.Unmarshal(frame[:lengths[1]], &request) != nil {
			return
		}
		request.body = frame[lengths[1]:]
		r.locked(func() { reply = r.answer(request) })
		reply.Language, reply.Opaque, reply.Flag = "JAVA", request.Opaque, 1
		header, _ := json.Marshal(reply)
		if isOneWay := request.Flag&2 != 0; !isOneWay {
			_, _ = connection.Write(pack(uint32(4+len(header)+len(reply.body)), uint32(len(header)), header, reply.body)) // the next read fails too
		}
	}
}

func pack(values ...any) (packed []byte) {
	for _, value := range values {
		packed, _ = binary.Append(packed, binary.BigEndian, value)
	}
	return packed
}

func (f *rocketFrame) number(names ...string) (n int) {
	for _, name := range names {
		if text, has := f.Fields[name]; has {
			n, _ = strconv.Atoi(text)
		}
	}
	return n
}

func (f *rocketFrame) isSigned() bool {
	mac := hmac.New(sha1.New, []byte("hush-key"))
	for _, name := range slices.Sorted(maps.Keys(f.Fields)) {
		if name != "Signature" {
			mac.Write([]byte(f.Fields[name]))
		}
	}
	mac.Write(f.body)
	return f.Fields["AccessKey"] == "ann" && f.Fields["Signature"] == base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func (r *RocketMQ) answer(request rocketFrame) rocketFrame {
	queue, group := request.number("queueId", "e"), request.Fields["consumerGroup"]
	offset := func(value any) rocketFrame {
		return rocketFrame{Fields: map[string]string{"offset": fmt.Sprint(value)}}
	}
	switch code := request.Code; {
	case code == 105 && request.Fields["topic"] != "t":
		return rocketFrame{Code: 17, Remark: "No topic route info in name server for the topic"}
	case code == 105:
		return rocketFrame{body: fmt.Appendf(nil, `{"brokerDatas":[{"brokerAddrs":{0:%q},"brokerName":"b","cluster":"c"}],"filterServerTable":{},`+
			`"queueDatas":[{"brokerName":"b","perm":6,"readQueueNums":%d,"topicSysFlag":0,"writeQueueNums":%[2]d}]}`, r.Address, len(r.queues))}
	case !request.isSigned():
		return rocketFrame{Code: 1, Remark: "org.apache.rocketmq.acl.common.AclException: Check signature failed"}
	case code == 10 || code == 310 || code == 320:
		return r.store(queue, request)
	case code == 11:
		return r.pull(queue, group, request)
	case code == 14 && r.offsets[group][queue] == "":
		return rocketFrame{Code: 22, Remark: "Not found"}
	case code == 14:
		return offset(r.offsets[group][queue])
	case code == 15 && r.offsets[group] == nil:
		return rocketFrame{Code: 26, Remark: "Group " + group + " not exist!"}
	case code == 15:
		r.offsets[group][queue] = request.Fields["commitOffset"]
	case code == 30:
		return offset(len(r.queues[queue]))
	case code == 31:
		return offset(r.first)
	}
	return rocketFrame{}
}

func (r *RocketMQ) store(queue int, request rocketFrame) rocketFrame {
	switch {
	case r.refusal != 0:
		return rocketFrame{Code: r.refusal}
	case len(request.body) > 100_000:
		return rocketFrame{Code: 13, Remark: "the message is illegal"}
	case request.Fields["m"] != "true" && request.Fields["batch"] != "true":
		r.queues[queue] = append(r.queues[queue], RocketMessage{string(request.body), request.Fields["properties"] + request.Fields["i"], uint32(request.number("sysFlag", "f"))})
		return rocketFrame{}
	}
	for batch := bytes.NewBuffer(request.body); batch.Len() > 0; {
		batch.Next(16)
		body := batch.Next(int(binary.BigEndian.Uint32(batch.Next(4))))
		r.queues[queue] = append(r.queues[queue], RocketMessage{Body: string(body), Properties: string(batch.Next(int(binary.BigEndian.Uint16(batch.Next(2)))))})
	}
	return rocketFrame{}
}

// pull filters by no tag, as if all their hashes were the same.
func (r *RocketMQ) pull(queue int, group string, request rocketFrame) (reply rocketFrame) {
	if r.offsets[group] == nil {
		r.offsets[group] = map[int]string{}
	}
	messages, next := r.queues[queue], request.number("queueOffset")
	switch {
	case request.number("sysFlag")&4 == 0:
		return rocketFrame{Code: 24, Remark: "the consumer's group info not exist"}
	case next < r.first || next > len(messages):
		reply.Code, next = 21, r.first
	case next == len(messages):
		reply.Code = 19
	}
	for end := min(len(messages), next+32); reply.Code == 0 && next < end; next++ {
		const born = int64(1_700_000_000_000)
		m, host := messages[next], []byte{127, 0, 0, 1, 0, 0, 0, 1}
		stored := pack(int32(-626843481), uint32(0), uint32(queue), uint32(0), int64(next), int64(0), m.Flags, born, host, born+1, host, uint32(0), int64(0),
			uint32(len(m.Body)), []byte(m.Body), []byte("\x01t"), uint16(len(m.Properties)), []byte(m.Properties))
		reply.body = append(reply.body, pack(uint32(4+len(stored)), stored)...)
	}
	reply.Fields = map[string]string{"nextBeginOffset": strconv.Itoa(next), "minOffset": strconv.Itoa(r.first), "maxOffset": strconv.Itoa(len(messages)), "suggestWhichBrokerId": "0"}
	return reply
}
