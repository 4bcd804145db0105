package opensearch

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

// FromLogstash rewrites the options of the connection, under the names that they have had in any of Logstash's four plugins.
func FromLogstash(d *logstash.Draft) {
	for _, names := range [][2]string{
		{"host", "hosts"}, {"ssl", "ssl_enabled"}, {"timeout", "request_timeout"}, {"request_timeout_seconds", "request_timeout"}, {"custom_headers", "headers"},
		{"cacert", "tls_ca_file"}, {"ca_file", "tls_ca_file"}, {"ssl_certificate_authorities", "tls_ca_file"},
		{"ssl_certificate", "tls_cert_file"}, {"tls_certificate", "tls_cert_file"}, {"ssl_key", "tls_key_file"}, {"tls_key", "tls_key_file"},
	} {
		d.Rename(names[0], names[1])
	}
	if d.Choose("ssl_certificate_verification", "true", "false") == "false" {
		d.Default("ssl_verification_mode", "none")
	}
	d.Ignore("documents pass through none in Logstash either", "codec")
	d.Ignore("only the hosts that are named are contacted, and always by HTTP", "sniffing", "sniffing_delay", "sniffing_path", "protocol", "cluster")
	d.Ignore("a request that fails is tried again, on the next host", "retries", "retry_initial_interval", "retry_max_interval", "resurrect_delay",
		"healthcheck_path", "validate_after_inactivity", "pool_max", "pool_max_per_route", "connect_timeout_seconds", "socket_timeout_seconds")
	d.Ignore("TLS 1.2 and 1.3 are used", "ssl_supported_protocols", "ssl_cipher_suites")
	d.Unsupported("name the CA's certificate, as a PEM file, with ssl_certificate_authorities", "ca_trusted_fingerprint",
		"truststore", "truststore_password", "ssl_truststore_path", "ssl_truststore_password", "ssl_truststore_type")
	d.Unsupported("convert the store to PEM, and name it with ssl_certificate and ssl_key",
		"keystore", "keystore_password", "ssl_keystore_path", "ssl_keystore_password", "ssl_keystore_type")
	d.Unsupported("set the variable HTTPS_PROXY or HTTP_PROXY", "proxy")
	d.Unsupported("write the path after each of the hosts", "path", "bulk_path")
	d.HideEntries("headers", "the header", func(name, _ string) bool { return config.LooksSecret(name) })
	if login := d.Take("auth_type"); login != nil {
		importLogin(d, login)
	}
	if d.Find("cloud_id") == nil {
		d.Default("hosts", "127.0.0.1")
		importHosts(d)
	}
}

// importLogin makes an option of each entry of auth_type.
func importLogin(d *logstash.Draft, login *logstash.Option) {
	for _, entry := range login.Value.AsHash().Entries {
		entry.At = login.At
		d.Options = append(d.Options, logstash.Option{Entry: entry, Written: "auth_type's " + entry.Name})
	}
	d.Rename("type", "auth_type")
	d.Rename("aws_access_key_id", "access_key")
	d.Rename("aws_secret_access_key", "secret_key")
	d.Unsupported("set the variable AWS_PROFILE", "profile")
	d.Ignore("a request that fails is tried again", "instance_profile_credentials_retries", "instance_profile_credentials_timeout")
	if d.Text("auth_type") == "aws_iam" && d.Find("access_key") == nil {
		d.Default("instance_profile", "true")
	}
}

// importHosts moves a login out of the hosts, and the old option port into them.
func importHosts(d *logstash.Draft) {
	port := d.Text("port")
	d.Take("port")
	hosts := d.Find("hosts").Value
	items := slices.Clone(hosts.Items)
	if hosts.Kind != logstash.List {
		items = []logstash.Value{hosts}
	}
	login := regexp.MustCompile(`(//|^)([^/@:\s]*):([^/\s]*)@`)
	for i := range items {
		host := &items[i].Text
		if found := login.FindStringSubmatch(*host); found != nil {
			user, _ := url.PathUnescape(found[2]) // Logstash refuses one that is escaped wrongly
			d.Default("user", user)
			d.Default("password", found[3])
			*host = login.ReplaceAllString(*host, "$1")
		}
		if strings.ContainsAny(*host, "@?") {
			d.Refuse(d.Find("hosts"), "may hold neither a query nor a login other than user:password")
			*host = "127.0.0.1"
		}
		if port != "" && !strings.Contains(*host, ":") {
			*host += ":" + port
		}
	}
	d.Find("hosts").Value = logstash.Value{Kind: logstash.List, Items: items}
	if len(items) > 0 && strings.HasPrefix(items[0].Text, "http://") {
		d.Ignore("the hosts have no TLS", "tls_ca_file")
	}
}
