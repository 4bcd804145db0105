package kafka

import (
	"regexp"
	"strings"

	"github.com/numastash/numastash/pkg/lang/logstash"
)

// FromLogstash rewrites the options that Logstash's kafka input and output share.
func FromLogstash(d *logstash.Draft) {
	d.Default("bootstrap_servers", "localhost:9092")
	d.Rename("bootstrap_servers", "brokers")
	if brokers := d.Find("brokers"); brokers.Value.Kind == logstash.String {
		brokers.Value.Text = "[" + brokers.Value.Text + "]" // without quotes, so that a variable may hold several
		brokers.IsListText = true
	}
	d.Unsupported("convert the store to PEM, and name it with tls_ca_file", "ssl_truststore_location", "ssl_truststore_password", "ssl_truststore_type")
	d.Unsupported("convert the store to PEM, and name it with tls_cert_file and tls_key_file", "ssl_keystore_location", "ssl_keystore_password", "ssl_keystore_type", "ssl_key_password")
	d.Unsupported("write the login as sasl_jaas_config", "jaas_path")
	if login := d.Take("sasl_jaas_config"); login != nil {
		importLogin(d, login)
	}
}

// importLogin turns the keys of a JAAS login module into options.
func importLogin(d *logstash.Draft, login *logstash.Option) {
	keys := [][2]string{{"username", "sasl_username"}, {"password", "sasl_password"}}
	switch text := login.Value.Text; {
	case strings.Contains(text, "IAMLoginModule") && !strings.Contains(text, "="):
		d.Ignore("aws_msk_iam is built in", "sasl_client_callback_handler_class", "sasl_iam_jar_paths")
		return
	case strings.Contains(text, "OAuthBearerLoginModule") && !strings.Contains(text, "extension_"):
		d.Ignore("oauthbearer is built in", "sasl_login_callback_handler_class")
		keys = [][2]string{{"clientId", "sasl_oauthbearer_client_id"}, {"clientSecret", "sasl_oauthbearer_client_secret"}, {"scope", "sasl_oauthbearer_scope"}}
	}
	for _, key := range keys {
		groups := regexp.MustCompile(`\b` + key[0] + `\s*=\s*(?:\\?"(.*?)\\?"|'(.*?)'|([^\s;]+))`).FindStringSubmatch(login.Value.Text)
		if groups != nil {
			value := logstash.Value{Text: groups[1] + groups[2] + groups[3]}
			d.Options = append(d.Options, logstash.Option{Entry: logstash.Entry{At: login.At, Name: key[1], Value: value}, Written: "sasl_jaas_config's " + key[0]})
		} else if key[0] != "scope" {
			d.Refuse(login, "is supported only with a username and a password, an OAuth clientId and clientSecret, or IAM without options")
			return
		}
	}
}
