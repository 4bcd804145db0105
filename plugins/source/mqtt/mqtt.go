// Package mqtt is the source that subscribes to MQTT topics.
package mqtt

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/eclipse/paho.golang/packets"

	"github.com/numastash/numastash/pkg/client/mqtt"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
	"github.com/numastash/numastash/pkg/state"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:    "mqtt",
	Summary: "Subscribes to MQTT topics, and acknowledges a message only after Numaflow has.",

	PacedByAcks: true,
}, build)

type settings struct {
	Topics config.List[string] `required:"true" desc:"The topic filters. + stands for one level, and # for all that follow."`
	mqtt.Connection
	Qos           string        `default:"1" oneof:"0,1,2" desc:"The highest quality of service to receive at. With 0 messages can be lost."`
	ClientID      string        `desc:"The name of the session. The default is <namespace>-<pipeline>-<vertex>."`
	SessionExpiry time.Duration `default:"168h" unit:"s" desc:"How long the broker keeps the session and its messages while the source is away. With 0 it keeps nothing."`
	SharedGroup   string        `desc:"The group of a shared subscription, whose members each get some of the messages."`
	BatchIdle     time.Duration `default:"2s" unit:"s" desc:"In batch mode, the source ends after this time without a message."`
}

type source struct {
	settings
	setup *node.Setup
	store state.Store // nil if there is none
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	place := setup.Place
	if s.ClientID == "" {
		s.ClientID = place.Namespace + "-" + place.Pipeline + "-" + place.Vertex
		if place.Pipeline == "local" {
			s.ClientID += fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(strings.Join(s.Topics, "\n")))) // lone sources all have one name
		}
	}
	errs := config.Checks{s.Check(), config.Wrong("CLIENT_ID", mqtt.CheckText(s.ClientID))}
	for _, filter := range s.Topics {
		errs = append(errs, config.Wrong("TOPICS", mqtt.CheckFilter(filter)))
		errs.WrongIf(strings.HasPrefix(filter, "$share/") || strings.HasPrefix(filter, "$queue/"), "TOPICS", "write only the filter here, and the group in %s", setup.Name("SHARED_GROUP"))
	}
	errs.WrongIf(strings.ContainsAny(s.SharedGroup, "/+#"), "SHARED_GROUP", "cannot hold /, + or #")
	errs.WrongIf(s.SessionExpiry != 0 && (s.SessionExpiry < time.Second || s.SessionExpiry.Seconds() > math.MaxUint32), "SESSION_EXPIRY", "must be 0, or from a second to 136 years")
	src := &source{s, setup, setup.State()}
	setup.Traits.CheckShards = src.checkShards
	return src, errors.Join(errs...)
}

func (s *source) checkShards() error {
	if s.SharedGroup == "" {
		return fmt.Errorf("needs %s, or each shard would get every message", s.setup.Name("SHARED_GROUP"))
	}
	return nil
}

// Connect stays out of the session and the group, whose messages it would take.
func (s *source) Connect(ctx context.Context) error {
	conn, err := s.Dial(ctx, mqtt.Session{})
	if err != nil {
		return err
	}
	defer conn.Close()
	conn.Send(s.subscription("", packets.RetainDoNotSend))
	for packet := range conn.Incoming {
		if answer, ok := packet.(*packets.Suback); ok {
			return s.checkGrants(answer)
		}
	}
	return conn.Err()
}

func (s *source) subscription(group string, retained byte) *packets.Subscribe {
	request := &packets.Subscribe{PacketID: 1}
	for _, filter := range s.Topics {
		if group != "" {
			filter = "$share/" + group + "/" + filter
		}
		request.Subscriptions = append(request.Subscriptions, packets.SubOptions{Topic: filter, QoS: s.Qos[0] - '0', RetainHandling: retained})
	}
	return request
}

func (s *source) checkGrants(answer *packets.Suback) error {
	for i, grant := range answer.Reasons[:min(len(answer.Reasons), len(s.Topics))] {
		if reason := mqtt.Reason(grant); reason >= mqtt.FirstRefusal {
			return retry.Misconfigured(fmt.Errorf("the broker refuses the subscription to %s: %w", s.Topics[i], reason))
		} else if grant == 0 && s.Qos != "0" {
			return retry.Misconfigured(fmt.Errorf("the broker grants only QoS 0 for %s; %s=0 accepts that messages can be lost", s.Topics[i], s.setup.Name("QOS")))
		}
	}
	return nil
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	r := &reader{source: s, out: out, arena: event.NewArena(s.setup.Limits), session: mqtt.Session{ClientID: s.ClientID, Expiry: s.SessionExpiry}}
	if shard := out.Shard().Index; shard > 0 {
		r.session.ClientID += "-" + strconv.Itoa(shard)
	}
	return out.Retry(ctx, func() error { return r.read(ctx) })
}
