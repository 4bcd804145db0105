package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// The properties of config that mean the same to librdkafka as the options of their names do here.
var kafkaProperties = strings.Fields(`acks auto.offset.reset batch.size client.id compression.type connections.max.idle.ms
	fetch.max.bytes fetch.min.bytes heartbeat.interval.ms isolation.level max.partition.fetch.bytes metadata.max.age.ms
	partition.assignment.strategy reconnect.backoff.ms request.timeout.ms retries retry.backoff.ms session.timeout.ms`)

// kafkaTranslation is a built-in's YAML as the options of the kafka node that plays it.
type kafkaTranslation struct {
	*pipeline.Kafka
	pipeline *pipeline.Pipeline
	vertex   *pipeline.Vertex
	role     wire.Role
	options  map[string]string
	files    map[string]string // the content of the files that some options name
	refused  []string
}

func translateKafka(p *pipeline.Pipeline, v *pipeline.Vertex, role wire.Role, spec *pipeline.Kafka, options map[string]string) *kafkaTranslation {
	t := &kafkaTranslation{Kafka: spec, pipeline: p, vertex: v, role: role, options: options, files: map[string]string{}}
	t.refuseIf(len(t.Brokers) == 0, "it has no brokers")
	t.options["BROKERS"] = strings.Join(t.Brokers, ",")
	t.readConfig()
	t.readTLS()
	t.readSASL()
	return t
}

func translateSource(p *pipeline.Pipeline, v *pipeline.Vertex) *kafkaTranslation {
	source := v.Source.Kafka
	t := translateKafka(p, v, wire.Source, &source.Kafka, map[string]string{
		"TOPICS": source.Topic, "GROUP_ID": source.ConsumerGroup, "AUTO_OFFSET_RESET": "earliest", "TOPIC_HEADER": "X-NF-Kafka-TopicName",
		"MARK_TOMBSTONES": "false",
	})
	t.refuseIf(source.KafkaVersion != "", "kafkaVersion is not supported, since the brokers are asked for theirs")
	return t
}

func translateSink(p *pipeline.Pipeline, v *pipeline.Vertex, role wire.Role, sink *pipeline.KafkaSink) *kafkaTranslation {
	t := translateKafka(p, v, role, &sink.Kafka, map[string]string{"TOPIC": sink.Topic, "CODEC": "raw"})
	t.refuseIf(strings.Contains(sink.Topic, "{"), "%.100q is no topic's name", sink.Topic) // the node would take it for a template
	return t
}

// CheckKafka says why a pipeline's built-in kafka sources and sinks cannot be run here.
func CheckKafka(p *pipeline.Pipeline) (findings []pipeline.Finding) {
	for _, v := range p.Vertices {
		if v.Source != nil && v.Source.Kafka != nil {
			findings = append(findings, checkKafka(translateSource(p, v), node.KindSource, (*node.Host).NewFeed)...)
		}
		if v.Sink == nil {
			continue
		}
		for role, d := range v.Sink.Destinations {
			if d.Kafka != nil {
				findings = append(findings, checkKafka(translateSink(p, v, role, d.Kafka), node.KindSink, (*node.Host).NewWriter)...)
			}
		}
	}
	return findings
}

func checkKafka[Node any](t *kafkaTranslation, kind node.Kind, build func(*node.Host, *node.Definition) (Node, error)) (findings []pipeline.Finding) {
	if t.refused == nil {
		c, err := t.pipeline.StandIn(t.vertex, t.role, "kafka", t.options)
		if err == nil {
			_, err = build(c.Host(node.Host{Catalog: t.pipeline.Catalog}), c.Node)
		}
		for _, part := range config.Split(err) {
			t.refused = append(t.refused, part.Error())
		}
	}
	for _, reason := range t.refused {
		message := fmt.Sprintf("Numaflow's own kafka %s cannot be run here: %s", kind, reason)
		findings = append(findings, pipeline.Finding{At: t.At, Vertex: pipeline.Label(t.vertex.Name, t.role), Message: message, OnlyHere: true})
	}
	return findings
}

func (t *kafkaTranslation) refuseIf(is bool, format string, args ...any) {
	if is {
		t.refused = append(t.refused, fmt.Sprintf(format, args...))
	}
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
	t.options["SECURITY_PROTOCOL"] = "ssl"
	for option, ref := range map[string]*pipeline.KeyRef{"TLS_CA_FILE": t.TLS.CACert, "TLS_CERT_FILE": t.TLS.Cert, "TLS_KEY_FILE": t.TLS.Key} {
		if ref != nil {
			t.files[option] = t.secret(ref)
		}
	}
}

func (t *kafkaTranslation) readSASL() {
	if t.SASL == nil {
		return
	}
	mechanism := t.SASL.Mechanism
	login, isKnown := map[string]*pipeline.KafkaLogin{"PLAIN": t.SASL.Plain, "SCRAM-SHA-256": t.SASL.ScramSHA256, "SCRAM-SHA-512": t.SASL.ScramSHA512}[mechanism]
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

func (t *kafkaTranslation) readOAuth(oauth *pipeline.KafkaOAuth) {
	if oauth == nil || oauth.ClientID == nil || oauth.ClientSecret == nil {
		t.refuseIf(true, "the sasl.mechanism OAUTHBEARER needs oauth, with its clientID and clientSecret")
		return
	}
	t.options["SASL_MECHANISM"] = "oauthbearer"
	t.options["SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL"] = oauth.TokenEndpoint
	t.options["SASL_OAUTHBEARER_CLIENT_ID"] = t.secret(oauth.ClientID)
	t.options["SASL_OAUTHBEARER_CLIENT_SECRET"] = t.secret(oauth.ClientSecret)
}

func (t *kafkaTranslation) secret(ref *pipeline.KeyRef) string {
	value := t.pipeline.Secret(ref)
	t.refuseIf(value == "", "the key %s of the Secret %s is not in the files: add it to them, or export %s", ref.Key, ref.Name, ref.Key)
	return value
}
