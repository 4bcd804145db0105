// Package numaflow serves a node through numaflow-go, over the sockets of a Numaflow pod.
package numaflow

import (
	"encoding/json"
	"errors"
	"maps"
	"time"

	"github.com/numaproj/numaflow-go/pkg/apis/proto/common"
	"github.com/numaproj/numaflow-go/pkg/mapper"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
)

// Metadata is Numaflow's user metadata, by group and key.
type Metadata = map[string]map[string][]byte

// Our group in the user metadata, and its keys. The id is 16 bytes, and the others are JSON.
const (
	ownGroup      = "numastash"
	idKey         = "id"
	metadataKey   = "metadata"
	sourceTagsKey = "source-tags"
)

// EncodeMetadata returns the user metadata that carries a message's id, @metadata and source tags.
func EncodeMetadata(m *event.Message) Metadata {
	if m.ID.IsZero() && len(m.Metadata) == 0 && len(m.SourceTags) == 0 {
		return m.Foreign
	}
	own := map[string][]byte{}
	if !m.ID.IsZero() {
		own[idKey] = m.ID.BoundTo(m.Payload).Append(nil)
	}
	if len(m.Metadata) > 0 {
		own[metadataKey] = m.Metadata
	}
	if len(m.SourceTags) > 0 {
		own[sourceTagsKey], _ = json.Marshal(m.SourceTags) // strings always encode
	}
	groups := Metadata{ownGroup: own}
	maps.Copy(groups, m.Foreign)
	return groups
}

// DecodeMetadata is the reverse of [EncodeMetadata]. It keeps the map.
func DecodeMetadata(groups Metadata, m *event.Message) {
	own := groups[ownGroup]
	m.ID, m.Metadata = idIn(own, m.Payload), own[metadataKey]
	if tags := own[sourceTagsKey]; tags != nil && json.Unmarshal(tags, &m.SourceTags) != nil {
		m.SourceTags = nil
	}
	delete(groups, ownGroup)
	if len(groups) > 0 {
		m.Foreign = groups
	}
}

func idIn(own map[string][]byte, payload []byte) event.ID {
	return event.IDFromBytes(own[idKey]).BoundTo(payload)
}

// reduceInput is what the two protocols for a reducer have in common.
type reduceInput interface {
	GetValue() []byte
	GetKeys() []string
	GetEventTime() *timestamppb.Timestamp
	GetMetadata() *common.Metadata
}

func fromReduceInput(in reduceInput) (event.Message, error) {
	groups := in.GetMetadata().GetUserMetadata()
	if groups[packGroup] != nil {
		return event.Message{}, errors.New("a reducer needs single events, and got a pack: take " + node.PackEvents + " from the sources before it")
	}
	id := idIn(groups[ownGroup].GetKeyValue(), in.GetValue())
	return event.Message{Payload: in.GetValue(), Keys: in.GetKeys(), EventTime: in.GetEventTime().AsTime(), ID: id}, nil
}

// datum is what the SDK's servers have in common. They share one type of user metadata.
type datum interface {
	Value() []byte
	EventTime() time.Time
	Watermark() time.Time
	Headers() map[string]string
	UserMetadata() *mapper.UserMetadata
}

func fromDatum(keys []string, d datum) event.Message {
	m := event.Message{Payload: d.Value(), Keys: keys, Headers: d.Headers(), EventTime: d.EventTime()}
	user := d.UserMetadata()
	if names := user.Groups(); len(names) > 0 {
		groups := make(Metadata, len(names))
		for _, group := range names {
			groups[group] = map[string][]byte{}
			for _, key := range user.Keys(group) {
				groups[group][key] = user.Value(group, key)
			}
		}
		DecodeMetadata(groups, &m)
	}
	return m
}

// unpack returns the events of a datum's message.
func (p Pod) unpack(m event.Message, d datum) ([]event.Message, error) {
	events, err := Unpack(m)
	if err != nil {
		p.log.Error("a message cannot be read, and stays in its buffer", "reason", err)
		time.Sleep(time.Second) // Numaflow sends it again at once
	}
	if watermark := d.Watermark(); watermark.UnixMilli() != 0 { // none reads as 1970
		for i := range events {
			events[i].IsLate = events[i].EventTime.Before(watermark)
		}
	}
	return events, err
}

func userMetadata(m *event.Message) *mapper.UserMetadata {
	groups := EncodeMetadata(m)
	if len(groups) == 0 {
		return nil
	}
	user := mapper.NewUserMetadata()
	for group, entries := range groups {
		for key, value := range entries {
			user.AddKV(group, key, value)
		}
	}
	return user
}
