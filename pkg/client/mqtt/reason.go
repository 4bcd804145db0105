package mqtt

import "fmt"

// Reason is a broker's reason code. From 0x80 on it is a refusal.
type Reason byte

// NoSubscribers comes with the acknowledgement of a message that the broker gave to nobody.
const NoSubscribers Reason = 0x10

// The refusals that callers distinguish.
const (
	FirstRefusal    Reason = 0x80
	WrongVersion    Reason = 0x84
	WrongClientID   Reason = 0x85
	WrongLogin      Reason = 0x86
	NotAuthorized   Reason = 0x87
	TopicInvalid    Reason = 0x90
	PacketTooLarge  Reason = 0x95
	PayloadInvalid  Reason = 0x99
	sessionTakeover Reason = 0x8E
)

func (r Reason) Error() string {
	words, isKnown := map[Reason]string{
		WrongVersion: "it does not speak MQTT 5", WrongClientID: "the client id is not valid", WrongLogin: "wrong name or password",
		NotAuthorized: "not authorized", 0x88: "unavailable", 0x89: "busy", 0x8A: "banned", 0x8B: "it is shutting down",
		sessionTakeover: "another client has the same CLIENT_ID", 0x8F: "the topic filter is not valid", TopicInvalid: "the topic is not valid",
		PacketTooLarge: "the message is too large", 0x96: "the rate is too high", 0x97: "a quota is used up", PayloadInvalid: "the payload is not valid",
		0x9A: "it retains no messages", 0x9B: "it does not support this QoS", 0x9E: "it has no shared subscriptions", 0xA2: "it takes no wildcards",
	}[r]
	if !isKnown {
		return fmt.Sprintf("reason code 0x%02X", byte(r))
	}
	return words
}
