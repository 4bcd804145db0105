package objectstore

import "github.com/numastash/numastash/pkg/lang/logstash"

// FromLogstash rewrites the options that Logstash's s3 input and output share.
func FromLogstash(d *logstash.Draft) {
	d.Rename("access_key_id", "access_key")
	d.Rename("secret_access_key", "secret_key")
	d.Unsupported("give the pod's service account the role", "role_arn", "role_session_name")
	d.Unsupported("write access_key_id and secret_access_key, which become keys of the Secret", "aws_credentials_file")
	if d.Find("access_key") == nil {
		d.Default("instance_profile", "true")
	}
}
