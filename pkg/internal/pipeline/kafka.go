package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/client/kafka"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow"
)

// Kafka is what Numaflow's built-in kafka source and sink have in common. Here our own nodes stand in for them.
type Kafka struct {
	At      Position
	Brokers []string   `yaml:"brokers"`
	Topic   string     `yaml:"topic"`
	Config  string     `yaml:"config"`
	TLS     *kafkaTLS  `yaml:"tls"`
	SASL    *kafkaSASL `yaml:"sasl"`

	// Files is the content that some variables need in a file of their own.
	Files   map[string]string
	standIn *Container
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
	CACert             *keyRef `yaml:"caCertSecret"`
	Cert               *keyRef `yaml:"certSecret"`
	Key                *keyRef `yaml:"keySecret"`
	InsecureSkipVerify bool    `yaml:"insecureSkipVerify"`
}

type kafkaSASL struct {
	_           struct{}    `also:"gssapi"`
	Mechanism   string      `yaml:"mechanism"`
	Plain       *kafkaLogin `yaml:"plain"`
	ScramSHA256 *kafkaLogin `yaml:"scramsha256"`
	ScramSHA512 *kafkaLogin `yaml:"scramsha512"`
	OAuth       *kafkaOAuth `yaml:"oauth"`
}

type kafkaOAuth struct {
	ClientID      *keyRef `yaml:"clientID"`
	ClientSecret  *keyRef `yaml:"clientSecret"`
	TokenEndpoint string  `yaml:"tokenEndpoint"`
}

type kafkaLogin struct {
	User      *keyRef `yaml:"userSecret"`
	Password  *keyRef `yaml:"passwordSecret"`
	Handshake *bool   `yaml:"handshake"`
}

// StandIn returns our node and its host, given the paths of Files.
func (k *Kafka) StandIn(base node.Host, paths map[string]string) (*node.Definition, *node.Host) {
	c := *k.standIn
	c.declared = maps.Clone(c.declared)
	maps.Copy(c.declared, paths)
	return c.Node, c.Host(base)
}

// The properties of config that mean the same to librdkafka as the options of their names do to us.
var kafkaProperties = strings.Fields(`acks auto.offset.reset batch.size client.id compression.type connections.max.idle.ms
	fetch.max.bytes fetch.min.bytes heartbeat.interval.ms isolation.level max.partition.fetch.bytes metadata.max.age.ms
	partition.assignment.strategy reconnect.backoff.ms request.timeout.ms retries retry.backoff.ms session.timeout.ms`)

// kafkaTranslation turns a built-in's YAML into our node's options.
type kafkaTranslation struct {
	*loader
	*Kafka
	kind    node.Kind
	options map[string]string
	refused []string
}

func (l *loader) translateKafka(p *Pipeline, v *Vertex) {
	if v.Source != nil && v.Source.Kafka != nil {
		source := v.Source.Kafka
		t := &kafkaTranslation{loader: l, Kafka: &source.Kafka, kind: node.KindSource, options: map[string]string{
			"TOPICS": source.Topic, "GROUP_ID": source.ConsumerGroup, "AUTO_OFFSET_RESET": "earliest", "TOPIC_HEADER": "X-NF-Kafka-TopicName",
			"MARK_TOMBSTONES": "false",
		}}
		t.refuseIf(source.KafkaVersion != "", "kafkaVersion is not supported, since the brokers are asked for theirs")
		t.translate(p, v, numaflow.Source)
	}
	if v.Sink == nil {
		return
	}
	for role, d := range v.Sink.Destinations {
		if d.Kafka != nil {
			t := &kafkaTranslation{loader: l, Kafka: &d.Kafka.Kafka, kind: node.KindSink, options: map[string]string{"TOPIC": d.Kafka.Topic, "CODEC": "raw"}}
			err := kafka.CheckTopic(d.Kafka.Topic) // ours would take a template
			t.refuseIf(err != nil, "%v", err)
			t.translate(p, v, role)
		}
	}
}

func (t *kafkaTranslation) refuseIf(is bool, format string, args ...any) {
	if is {
		t.refused = append(t.refused, fmt.Sprintf(format, args...))
	}
}

func (t *kafkaTranslation) translate(p *Pipeline, v *Vertex, role numaflow.Role) {
	t.refuseIf(len(t.Brokers) == 0, "it has no brokers")
	t.options["BROKERS"] = strings.Join(t.Brokers, ",")
	t.readConfig()
	t.readTLS()
	t.readSASL()
	c := &Container{At: t.At, Role: role, Label: Label(v.Name, role), link: node.Buffer}
	if p.IsMonoVertex() {
		c.link = node.Socket
	}
	r := t.of(c.Label)
	var err error
	c.Node, err = t.Catalog.Find(t.kind, "kafka")
	if err == nil && t.refused == nil {
		t.resolveEnvironment(r, p, v, c)
		for option, value := range t.options {
			c.declared["KAFKA_"+option] = value
		}
		t.standIn = c
		err = t.checkStandIn()
	}
	for _, part := range config.Split(err) {
		t.refuseIf(true, "%v", part)
	}
	for _, reason := range t.refused {
		r.onlyHere(t.At, "Numaflow's own kafka %s cannot be run here: %s", t.kind, reason)
	}
}

func (t *kafkaTranslation) checkStandIn() (err error) {
	definition, host := t.StandIn(node.Host{Catalog: t.Catalog}, nil)
	if t.kind == node.KindSource {
		_, err = host.NewFeed(definition)
	} else {
		_, err = host.NewWriter(definition)
	}
	return err
}

func (t *kafkaTranslation) readConfig() {
	if strings.TrimSpace(t.Config) == "" {
		return
	}
	var properties config.Map[string, config.Block]
	t.refuseIf(properties.Decode(t.Config) != nil, "config is not lines of property: value")
	for _, property := range properties {
		value, err := config.As[string](property.Value)
		t.refuseIf(err != nil || !slices.Contains(kafkaProperties, property.Key), "%s in config is not supported", property.Key)
		t.options[strings.ToUpper(strings.ReplaceAll(property.Key, ".", "_"))] = value
	}
}

func (t *kafkaTranslation) readTLS() {
	if t.TLS == nil {
		return
	}
	t.refuseIf(t.TLS.InsecureSkipVerify, "tls.insecureSkipVerify is not supported; name the CA certificate in tls.caCertSecret")
	t.refuseIf((t.TLS.Cert == nil) != (t.TLS.Key == nil), "tls.certSecret and tls.keySecret go together")
	t.options["SECURITY_PROTOCOL"], t.Files = "ssl", map[string]string{}
	for variable, ref := range map[string]*keyRef{"KAFKA_TLS_CA_FILE": t.TLS.CACert, "KAFKA_TLS_CERT_FILE": t.TLS.Cert, "KAFKA_TLS_KEY_FILE": t.TLS.Key} {
		if ref != nil {
			t.Files[variable] = t.secret(ref)
		}
	}
}

func (t *kafkaTranslation) readSASL() {
	if t.SASL == nil {
		return
	}
	mechanism := t.SASL.Mechanism
	login, isKnown := map[string]*kafkaLogin{"PLAIN": t.SASL.Plain, "SCRAM-SHA-256": t.SASL.ScramSHA256, "SCRAM-SHA-512": t.SASL.ScramSHA512}[mechanism]
	t.options["SECURITY_PROTOCOL"], t.options["SASL_MECHANISM"] = "sasl_"+cmp.Or(t.options["SECURITY_PROTOCOL"], "plaintext"), mechanism
	switch {
	case mechanism == "OAUTHBEARER" || mechanism == "OAUTH":
		t.readOAuth(t.SASL.OAuth)
	case !isKnown:
		t.refuseIf(true, "the sasl.mechanism %q is not supported; PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 and OAUTHBEARER are", mechanism)
	case login == nil || login.User == nil || login.Password == nil:
		t.refuseIf(true, "the sasl.mechanism %s needs its userSecret and passwordSecret", mechanism)
	default:
		t.refuseIf(login.Handshake != nil && !*login.Handshake, "handshake: false is not supported")
		t.options["SASL_USERNAME"], t.options["SASL_PASSWORD"] = t.secret(login.User), t.secret(login.Password)
	}
}

func (t *kafkaTranslation) readOAuth(oauth *kafkaOAuth) {
	if oauth == nil || oauth.ClientID == nil || oauth.ClientSecret == nil {
		t.refuseIf(true, "the sasl.mechanism OAUTHBEARER needs oauth, with its clientID and clientSecret")
		return
	}
	t.options["SASL_MECHANISM"] = "oauthbearer"
	t.options["SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL"] = oauth.TokenEndpoint
	t.options["SASL_OAUTHBEARER_CLIENT_ID"] = t.secret(oauth.ClientID)
	t.options["SASL_OAUTHBEARER_CLIENT_SECRET"] = t.secret(oauth.ClientSecret)
}

func (t *kafkaTranslation) secret(ref *keyRef) string {
	value := t.builtInSecret(ref)
	t.refuseIf(value == "", "the key %s of the Secret %s is not in the files: add it to them, or export %s", ref.Key, ref.Name, ref.Key)
	return value
}
