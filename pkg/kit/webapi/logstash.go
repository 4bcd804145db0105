package webapi

import (
	"regexp"
	"strings"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

// Import rewrites the options that Logstash's HTTP clients share into those of a [Call], and keeps their secrets out.
func Import(d *logstash.Draft) {
	d.Ignore("a request that fails is always tried again", "automatic_retries", "retry_non_idempotent")
	d.Ignore("connections are kept and reused, and only request_timeout bounds a request",
		"pool_max", "pool_max_per_route", "keepalive", "validate_after_inactivity", "connect_timeout", "socket_timeout")
	d.Rename("ssl_certificate_authorities", "tls_ca_file")
	d.Rename("cacert", "tls_ca_file")
	d.Rename("ssl_certificate", "tls_cert_file")
	d.Rename("client_cert", "tls_cert_file")
	d.Rename("ssl_key", "tls_key_file")
	d.Rename("client_key", "tls_key_file")
	d.Choose("ssl_verification_mode", "full")
	if url := d.Text("url"); regexp.MustCompile(`^\w+://[^/?]*@`).MatchString(url) {
		d.Refuse(d.Find("url"), "has a login: move it to the options user and password")
	} else if strings.Contains(url, "hook") { // a webhook's address is its password
		d.Hide("url")
	}
	if config.LooksSecret(d.Text("body")) {
		d.Hide("body")
	}
	d.HideEntries("headers", "the header", func(name, value string) bool {
		return config.LooksSecret(name) || regexp.MustCompile(`(?i)^(basic|bearer|token|api-?key) `).MatchString(value)
	})
}
