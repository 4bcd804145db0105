package kafka_test

import (
	"crypto/tls"
	"maps"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func TestKafkaSecurity(t *testing.T) {
	t.Parallel()
	type variables = map[string]string
	mutual, certificate, key := testserver.MutualTLS(t)
	oneWay := &tls.Config{Certificates: mutual.Certificates}
	certificateFile, keyFile := testkit.WriteFile(t, t.TempDir(), "cert", certificate), testkit.WriteFile(t, t.TempDir(), "key", key)
	users := []kfake.Opt{
		kfake.EnableSASL(), kfake.Superuser("PLAIN", "ann", "hush-right"),
		kfake.Superuser("SCRAM-SHA-256", "ann", "hush-right"), kfake.Superuser("SCRAM-SHA-512", "ann", "hush-right"),
	}
	login := func(mechanism, password string) variables {
		return variables{"SECURITY_PROTOCOL": "SASL_PLAINTEXT", "SASL_MECHANISM": mechanism, "SASL_USERNAME": "ann", "SASL_PASSWORD": password}
	}
	both := login("SCRAM-SHA-512", "hush-right")
	maps.Copy(both, variables{"SECURITY_PROTOCOL": "SASL_SSL", "TLS_CA_FILE": certificateFile})
	for name, c := range map[string]struct {
		server  []kfake.Opt
		options variables
		failure string
	}{
		"TLS":               {[]kfake.Opt{kfake.TLS(oneWay)}, variables{"SECURITY_PROTOCOL": "SSL", "TLS_CA_FILE": certificateFile}, ""},
		"mutual TLS":        {[]kfake.Opt{kfake.TLS(mutual)}, variables{"SECURITY_PROTOCOL": "SSL", "TLS_CA_FILE": certificateFile, "TLS_CERT_FILE": certificateFile, "TLS_KEY_FILE": keyFile}, ""},
		"PLAIN":             {users, login("PLAIN", "hush-right"), ""},
		"SCRAM":             {users, login("SCRAM-SHA-256", "hush-right"), ""},
		"SCRAM over TLS":    {append([]kfake.Opt{kfake.TLS(oneWay)}, users...), both, ""},
		"wrong PLAIN":       {users, login("PLAIN", "hush-wrong"), "refused the login"},
		"wrong SCRAM":       {users, login("SCRAM-SHA-512", "hush-wrong"), "refused the login"},
		"untrusted server":  {[]kfake.Opt{kfake.TLS(oneWay)}, variables{"SECURITY_PROTOCOL": "SSL"}, "authority that is not trusted"},
		"no certificate":    {[]kfake.Opt{kfake.TLS(mutual)}, variables{"SECURITY_PROTOCOL": "SSL", "TLS_CA_FILE": certificateFile}, "TLS: the server refused the connection"},
		"no CA file":        {nil, variables{"SECURITY_PROTOCOL": "SSL", "TLS_CA_FILE": keyFile}, "holds no PEM certificate"},
		"server lacks TLS":  {[]kfake.Opt{kfake.NumBrokers(1)}, variables{"SECURITY_PROTOCOL": "SSL", "REQUEST_TIMEOUT_MS": "12000", "GIVE_UP_AFTER": "1ns"}, "TLS: no handshake"},
		"client lacks TLS":  {[]kfake.Opt{kfake.TLS(oneWay)}, variables{"GIVE_UP_AFTER": "1ns"}, "SECURITY_PROTOCOL (now plaintext)"},
		"client lacks SASL": {users, variables{"GIVE_UP_AFTER": "1ns"}, "SECURITY_PROTOCOL (now plaintext)"},
		"missing topic":     {nil, variables{"TOPICS": "[logs, lgos]"}, "the topic lgos does not exist"},
		"no position":       {nil, variables{"AUTO_OFFSET_RESET": "none"}, "the group logs has no position in logs"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := testserver.NewFakeKafka(t, append([]kfake.Opt{kfake.SeedTopics(2, "logs"), kfake.AllowAutoTopicCreation()}, c.server...)...)
			options := variables{}
			for option, value := range c.options {
				options["KAFKA_"+option] = value
			}
			checkKafkaAccess(t, k, "logs", options, c.failure)
		})
	}
}

func TestKafkaRefusesWhatItCannotHonour(t *testing.T) {
	t.Parallel()
	for args, options := range map[string]map[string]string{
		"source kafka --local": {
			"BROKERS": "127.0.0.1", "TOPICS_PATTERN": "*-messages", "PARTITION_ASSIGNMENT_STRATEGY": "org.apache.kafka.clients.consumer.StickyAssignor",
			"MAX_POLL_INTERVAL_MS": "1", "POLL_TIMEOUT_MS": "1", "CHECK_CRCS": "false", "EXCLUDE_INTERNAL_TOPICS": "false", "HEARTBEAT_INTERVAL_MS": "1h",
			"VALUE_DESERIALIZER_CLASS": "example.AvroDeserializer", "TLS_CA_FILE": "ca.pem", "SASL_PASSWORD": "hush-hush", "FETCH_MAX_WAIT_MS": "0",
		},
		"sink kafka":         {"BROKERS": "SASL_SSL://127.0.0.1:1", "SASL_OAUTHBEARER_CLIENT_SECRET": "hush-hush", "SASL_OAUTHBEARER_EXTENSIONS": "{auth: x}"},
		"source kafka":       {"SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL": "https://ann:hush-hush@127.0.0.1:1/token"},
		"sink kafka --local": {"BROKERS": "ann:hush-hush@127.0.0.1:1", "TOPIC": "a b", "BUFFER_MEMORY": "1", "LINGER_MS": "5", "KEY_SERIALIZER": "LongSerializer", "CODEC": "parquet"},
	} {
		env := map[string]string{}
		for option, value := range options {
			env["KAFKA_"+option] = value
		}
		_, stderr, status := testkit.Run(t, args, env, "")
		for name := range env {
			if status != 2 || !strings.Contains(stderr, name+": ") || strings.Contains(stderr, "hush") {
				t.Errorf("%s does not refuse %s:\n%s", args, name, stderr)
			}
		}
	}
}
