package listen

import "github.com/numastash/numastash/pkg/lang/logstash"

// Import rewrites the options that all of Logstash's listeners have. With verifiesByDefault, TLS asks senders for a certificate unless it is told otherwise.
func Import(d *logstash.Draft, verifiesByDefault bool) {
	d.Note("its Service is for senders inside the cluster; for others, give that the type LoadBalancer")
	d.Default("host", "0.0.0.0")
	if d.TakeBool("proxy_protocol") {
		d.Errorf(d.At, "%s: proxy_protocol is not supported: keep the senders' addresses with the Service's externalTrafficPolicy: Local", d.Title)
	}
	importTLS(d, verifiesByDefault)
}

func importTLS(d *logstash.Draft, verifies bool) {
	d.Rename("ssl", "ssl_enabled")
	d.Rename("ssl_enable", "ssl_enabled")
	d.Rename("ssl_cert", "ssl_certificate")
	d.Ignore("TLS 1.2 and 1.3 are served with safe ciphers, and a handshake may take 10 s", "ssl_supported_protocols", "ssl_cipher_suites",
		"cipher_suites", "tls_min_version", "tls_max_version", "ssl_handshake_timeout")
	check := d.Text("ssl_client_authentication") + d.Text("ssl_verify_mode") + d.Text("ssl_verify")
	for _, name := range []string{"ssl_client_authentication", "ssl_verify_mode", "ssl_verify"} {
		d.Take(name)
	}
	if !d.TakeBool("ssl_enabled") {
		d.Ignore("TLS is off", "ssl_certificate", "ssl_key", "ssl_key_passphrase", "ssl_certificate_authorities", "ssl_extra_chain_certs")
		return
	}
	d.Note("on a cluster, mount the files for TLS")
	d.Unsupported("give the certificate and the key as PEM files, without a passphrase", "ssl_key_passphrase", "keystore", "ssl_keystore_path", "ssl_truststore_path")
	d.Unsupported("append them to the certificate's file", "ssl_extra_chain_certs")
	d.Rename("ssl_certificate", "tls_cert_file")
	d.Rename("ssl_key", "tls_key_file")
	if d.Find("tls_cert_file") == nil {
		d.Errorf(d.At, "%s: TLS needs ssl_certificate and ssl_key", d.Title)
	}
	if check == "none" || check == "false" || check == "" && !verifies {
		d.Ignore("senders' certificates are not checked", "ssl_certificate_authorities")
		return
	}
	d.Rename("ssl_certificate_authorities", "tls_ca_file")
	if d.Find("tls_ca_file") == nil {
		d.Errorf(d.At, "%s: to check senders' certificates, name their CA in ssl_certificate_authorities", d.Title)
	}
	if check == "optional" || check == "peer" {
		d.Default("tls_client_auth", "optional")
	}
}
