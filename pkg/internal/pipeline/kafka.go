package pipeline

import "github.com/numastash/numastash/pkg/config"

// Kafka is what Numaflow's built-in kafka source and sink have in common.
type Kafka struct {
	At      config.Position
	Brokers []string   `yaml:"brokers"`
	Topic   string     `yaml:"topic"`
	Config  string     `yaml:"config"`
	TLS     *kafkaTLS  `yaml:"tls"`
	SASL    *kafkaSASL `yaml:"sasl"`
}

// KafkaSource is Numaflow's built-in kafka source.
type KafkaSource struct {
	Kafka
	ConsumerGroup string `yaml:"consumerGroup"`
	KafkaVersion  string `yaml:"kafkaVersion"`
}

// KafkaSink is Numaflow's built-in kafka sink.
type KafkaSink struct {
	Kafka
	SetKey bool `yaml:"setKey"`
}

type kafkaTLS struct {
	CACert             *KeyRef `yaml:"caCertSecret"`
	Cert               *KeyRef `yaml:"certSecret"`
	Key                *KeyRef `yaml:"keySecret"`
	InsecureSkipVerify bool    `yaml:"insecureSkipVerify"`
}

type kafkaSASL struct {
	_           struct{}    `also:"gssapi"`
	Mechanism   string      `yaml:"mechanism"`
	Plain       *KafkaLogin `yaml:"plain"`
	ScramSHA256 *KafkaLogin `yaml:"scramsha256"`
	ScramSHA512 *KafkaLogin `yaml:"scramsha512"`
	OAuth       *KafkaOAuth `yaml:"oauth"`
}

// KafkaOAuth is the client of a built-in kafka source or sink.
type KafkaOAuth struct {
	ClientID      *KeyRef `yaml:"clientID"`
	ClientSecret  *KeyRef `yaml:"clientSecret"`
	TokenEndpoint string  `yaml:"tokenEndpoint"`
}

// KafkaLogin is the user of a built-in kafka source or sink.
type KafkaLogin struct {
	User      *KeyRef `yaml:"userSecret"`
	Password  *KeyRef `yaml:"passwordSecret"`
	Handshake *bool   `yaml:"handshake"`
}
