package database

import "github.com/numastash/numastash/pkg/lang/logstash"

// FromLogstash rewrites the options of the connection.
func FromLogstash(d *logstash.Draft) {
	for _, name := range []string{"connection_string", "user", "password"} {
		d.Rename("jdbc_"+name, name)
	}
	d.Ignore("the drivers are built in", "jdbc_driver_class", "jdbc_driver_library")
	d.Ignore("a lost connection is made again", "jdbc_validate_connection", "jdbc_validation_timeout", "connection_retry_attempts", "connection_retry_attempts_wait_time")
}
