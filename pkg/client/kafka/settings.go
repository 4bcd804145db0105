package kafka

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
)

// Names is a list of brokers or topics. It may also be written with commas, as Kafka's own tools take it.
type Names []string

// Decode reads the list from a variable.
func (n *Names) Decode(text string) error {
	var items config.List[string]
	if items.Decode(text) != nil {
		items = []string{text}
	}
	*n = strings.Fields(strings.ReplaceAll(strings.Join(items, ","), ",", " "))
	return nil
}

// SettingType describes the type.
func (Names) SettingType() config.Type { return config.TypeOf[config.List[string]]() }

// Millis is a time within what the protocol can carry. A bare number is milliseconds.
type Millis struct{ time.Duration }

// UnmarshalText makes Millis a type of setting.
func (m *Millis) UnmarshalText(text []byte) (err error) {
	word := strings.TrimSpace(string(text))
	if _, err := strconv.Atoi(word); err == nil {
		word += "ms"
	}
	if m.Duration, err = time.ParseDuration(word); err != nil || m.Milliseconds() < 1 || m.Milliseconds() >= math.MaxInt32 {
		return fmt.Errorf("%q is not a time from 1 ms to 24 days, such as 500 or 30s", text)
	}
	return nil
}

// SettingType describes the type.
func (Millis) SettingType() config.Type {
	return config.Type{Kind: config.KindDuration, Name: "duration", Unit: "ms"}
}

// Refused is a property of Java's client that has no counterpart here.
type Refused struct{}

// UnmarshalText refuses any value.
func (*Refused) UnmarshalText([]byte) error {
	return errors.New("is not supported: this Kafka client has no counterpart for it")
}

// Syntax names the type in the reference pages.
func (Refused) Syntax() string { return "refused" }

// JavaClass is one of Java's serializers or deserializers that leave bytes as they are.
type JavaClass struct{}

var plainClass = regexp.MustCompile(`^(org\.apache\.kafka\.common\.serialization\.)?(String|ByteArray|Bytes)(Des|S)erializer$`)

// UnmarshalText refuses any other class.
func (*JavaClass) UnmarshalText(text []byte) error {
	if !plainClass.MatchString(strings.TrimSpace(string(text))) {
		return fmt.Errorf("%s is not supported: only the String and ByteArray classes are, and CODEC gives the format", text)
	}
	return nil
}

// Syntax names the type in the reference pages.
func (JavaClass) Syntax() string { return "class" }

var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]+$`)

// CheckTopic refuses a name that no topic can have.
func CheckTopic(name string) error {
	if len(name) > 249 || name == "." || name == ".." || !topicName.MatchString(name) {
		return fmt.Errorf("%.100q is no topic's name, which has up to 249 letters, digits, dots, hyphens and underscores", name)
	}
	return nil
}
