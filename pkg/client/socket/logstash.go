package socket

import "github.com/numastash/numastash/pkg/lang/logstash"

// Import rewrites the options that Logstash's tcp and syslog outputs share.
func Import(d *logstash.Draft, usesTLS bool) {
	d.Ignore("a batch is tried again with backoff", "reconnect_interval")
	d.Ignore("TLS 1.2 and 1.3 are spoken with safe ciphers", "ssl_supported_protocols", "ssl_cipher_suites")
	d.Ignore("the receiver's certificate is always checked", "ssl_verify", "ssl_verification_mode")
	d.Unsupported("give the key as a PEM file without one", "ssl_key_passphrase")
	for _, names := range [][2]string{
		{"ssl_certificate_authorities", "tls_ca_file"}, {"ssl_cacert", "tls_ca_file"},
		{"ssl_certificate", "tls_cert_file"}, {"ssl_cert", "tls_cert_file"}, {"ssl_key", "tls_key_file"},
	} {
		if usesTLS {
			d.Rename(names[0], names[1])
		} else {
			d.Ignore("TLS is off", names[0])
		}
	}
}
