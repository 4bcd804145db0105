package importer

import (
	"regexp"
	"strings"

	"github.com/numastash/numastash/pkg/lang/logstash"
)

func (p *plugin) kafkaInput() {
	p.kafkaConnection()
	if p.find("topics_pattern") == nil {
		p.fill("topics", "logstash")
	} else {
		p.needless("topics_pattern counts", "topics")
	}
	p.fill("group_id", "logstash")
	p.fill("isolation_level", "read_uncommitted")
	p.needless("Numaflow's replicas do this", "consumer_threads")
	p.needless("offsets are committed once their events are stored", "enable_auto_commit")
	p.needless("a slow pipeline never loses its partitions", "max_poll_interval_ms", "poll_timeout_ms")
	if decoration := p.choose("decorate_events", "none", "false", "basic", "true"); decoration == "basic" || decoration == "true" {
		p.fill("include_metadata", "true")
	}
	p.note("@timestamp, where an event has none, is the record's time and not that of reading. The group is the same, so the two share its partitions until you stop Logstash")
}

func (p *plugin) kafkaOutput() {
	p.kafkaConnection()
	p.rename("topic_id", "topic")
	p.needless("the vertex's limits gather events", "linger_ms", "buffer_memory")
	p.note("the topic must exist. A record that came from Kafka keeps its headers, and without message_key its key")
}

func (p *plugin) kafkaConnection() {
	p.fill("bootstrap_servers", "localhost:9092")
	p.rename("bootstrap_servers", "brokers")
	if brokers := p.find("brokers"); brokers.Value.Kind == logstash.String {
		brokers.Value.Text = "[" + brokers.Value.Text + "]" // without quotes, so that a variable may hold several
	}
	p.lacks("convert the store to PEM, and name it with tls_ca_file", "ssl_truststore_location", "ssl_truststore_password", "ssl_truststore_type")
	p.lacks("convert the store to PEM, and name it with tls_cert_file and tls_key_file", "ssl_keystore_location", "ssl_keystore_password", "ssl_keystore_type", "ssl_key_password")
	p.lacks("write the login as sasl_jaas_config", "jaas_path")
	if login := p.take("sasl_jaas_config"); login != nil {
		p.kafkaLogin(login)
	}
}

// kafkaLogin turns the keys of a JAAS login module into options.
func (p *plugin) kafkaLogin(login *option) {
	keys := [][2]string{{"username", "sasl_username"}, {"password", "sasl_password"}}
	switch text := login.Value.Text; {
	case strings.Contains(text, "IAMLoginModule") && !strings.Contains(text, "="):
		p.needless("aws_msk_iam is built in", "sasl_client_callback_handler_class", "sasl_iam_jar_paths")
		return
	case strings.Contains(text, "OAuthBearerLoginModule") && !strings.Contains(text, "extension_"):
		p.needless("oauthbearer is built in", "sasl_login_callback_handler_class")
		keys = [][2]string{{"clientId", "sasl_oauthbearer_client_id"}, {"clientSecret", "sasl_oauthbearer_client_secret"}, {"scope", "sasl_oauthbearer_scope"}}
	}
	for _, key := range keys {
		groups := regexp.MustCompile(`\b` + key[0] + `\s*=\s*(?:\\?"(.*?)\\?"|'(.*?)'|([^\s;]+))`).FindStringSubmatch(login.Value.Text)
		if groups != nil {
			value := logstash.Value{Text: groups[1] + groups[2] + groups[3]}
			p.options = append(p.options, option{logstash.Entry{At: login.At, Name: key[1], Value: value}, "sasl_jaas_config's " + key[0]})
		} else if key[0] != "scope" {
			p.refuse(login, "is supported only with a username and a password, an OAuth clientId and clientSecret, or IAM without options")
			return
		}
	}
}

func (p *plugin) s3Connection() {
	p.rename("access_key_id", "access_key")
	p.rename("secret_access_key", "secret_key")
	p.lacks("give the pod's service account the role", "role_arn", "role_session_name")
	p.lacks("write access_key_id and secret_access_key, which become keys of the Secret", "aws_credentials_file")
	if p.find("access_key") == nil {
		p.fill("instance_profile", "true")
	}
}
