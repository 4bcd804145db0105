package jdbc

import (
	"strings"

	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{
	Renamed: map[string]string{"jdbc_connection_string": "connection_string", "jdbc_user": "user", "jdbc_password": "password", "jdbc_default_timezone": "timezone"},
	Rewrite: rewrite,
}}

func rewrite(d *logstash.Draft) {
	d.Ignore("the drivers are built in", "jdbc_driver_class", "jdbc_driver_library")
	d.Ignore("rows pass through none in Logstash either", "codec")
	d.Ignore("rows are streamed", "jdbc_paging_enabled", "jdbc_page_size", "jdbc_fetch_size")
	d.Ignore("a lost connection is made again", "jdbc_validate_connection", "jdbc_validation_timeout", "connection_retry_attempts", "connection_retry_attempts_wait_time")
	d.Ignore("the position is kept under STATE_URL", "last_run_metadata_path")
	d.Unsupported("write the query into statement", "statement_filepath", "parameters")
	d.Unsupported("write jdbc_password, which becomes a key of the Secret", "jdbc_password_filepath")
	d.Default("lowercase_column_names", "true")
	if d.Find("schedule") == nil {
		d.Default("mode", "batch")
	}
	tracks := strings.Contains(d.Text("statement"), ":sql_last_value")
	usesColumn := d.TakeBool("use_column_value")
	if tracks && !usesColumn {
		d.Refuse(d.Take("statement"), "needs use_column_value and a tracking_column: :sql_last_value cannot be the time of the last run")
		d.Default("statement", "SELECT 1")
	}
	if !tracks && d.Find("statement") != nil {
		d.Ignore("the statement has no :sql_last_value", "tracking_column", "tracking_column_type")
	}
	forgets := d.TakeBool("clean_run")
	d.KeepPosition(d.Choose("record_last_run", "true", "false") == "true" && !forgets && tracks)
}
