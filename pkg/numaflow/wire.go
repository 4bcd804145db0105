// Package numaflow serves a node through numaflow-go, over the sockets of a Numaflow pod.
package numaflow

import (
	"encoding/json"
	"maps"
	"time"

	"github.com/numaproj/numaflow-go/pkg/apis/proto/common"
	"github.com/numaproj/numaflow-go/pkg/mapper"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/numastash/numastash/pkg/event"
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

// PackMetadata returns the user metadata that carries a message's id, @metadata and source tags.
func PackMetadata(m *event.Message) Metadata {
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

// UnpackMetadata is the reverse of [PackMetadata]. It keeps the map.
func UnpackMetadata(groups Metadata, m *event.Message) {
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

func fromReduceInput(in reduceInput) event.Message {
	own := in.GetMetadata().GetUserMetadata()[ownGroup].GetKeyValue()
	return event.Message{Payload: in.GetValue(), Keys: in.GetKeys(), EventTime: in.GetEventTime().AsTime(), ID: idIn(own, in.GetValue())}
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
	m.IsLate = d.Watermark().UnixMilli() != 0 && m.EventTime.Before(d.Watermark()) // none reads as 1970
	user := d.UserMetadata()
	if names := user.Groups(); len(names) > 0 {
		groups := make(Metadata, len(names))
		for _, group := range names {
			groups[group] = map[string][]byte{}
			for _, key := range user.Keys(group) {
				groups[group][key] = user.Value(group, key)
			}
		}
		UnpackMetadata(groups, &m)
	}
	return m
}

func userMetadata(m *event.Message) *mapper.UserMetadata {
	groups := PackMetadata(m)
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
