package importer

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/lang/logstash"
)

// adaptInput sets what has another name or default in Logstash.
func (p *plugin) adaptInput(v *vertex, chain *container) {
	switch p.name {
	case "stdin":
		if p.readsStdin {
			p.errorf(p.at, "another input reads standard input already")
		}
		p.readsStdin = true
		p.decoding("line")
		v.steps = p.originSteps(chain, "[host][hostname]")
	case "file":
		p.decoding("line")
		v.steps = p.originSteps(chain, "[host][name]")
		p.fileInput(v)
	case "kafka":
		p.decoding("plain")
		v.steps = p.originSteps(chain, "")
		p.kafkaInput()
	case "s3":
		p.decoding("line")
		v.steps = p.originSteps(chain, "")
		p.s3Connection()
		p.rename("include_object_properties", "include_metadata")
		p.needless("objects are streamed", "temporary_directory")
		if p.choose("watch_for_new_files", "true", "false") == "false" {
			p.fill("mode", "batch")
		}
		p.keepPosition(v, p.hasSincedb())
	case "jdbc":
		p.jdbcInput(v)
	}
}

// originSteps writes where an event comes from. An input that names its host has a field for that under ECS.
func (p *plugin) originSteps(chain *container, hostField string) (steps []*yaml.Node) {
	pathField, ecs := "[log][file][path]", p.usesECS()
	if ecs && p.text("codec") == "json" {
		p.note("[event][original] is not set, since the JSON's text is not kept")
	} else if ecs {
		steps = append(steps, step("mutate", entry("copy", under("message", text("[event][original]")))))
	}
	if hostField == "" {
		return steps
	}
	if !ecs {
		hostField, pathField = "[host]", "[path]"
		p.notef(p.at, "inputs add the fields of Logstash 7, such as [host]; for those of Logstash 8, import with --ecs")
	}
	chain.declarePodName("POD_NAME")
	p.note(hostField + " is the name of a pod")
	if steps = append(steps, unlessThere(hostField, "${POD_NAME}")); p.name == "file" {
		steps = append(steps, unlessThere(pathField, "%{[@metadata][file][path]}"))
		if p.reads("[@metadata][path]") {
			steps = append(steps, unlessThere("[@metadata][path]", "%{[@metadata][file][path]}"))
		}
		if p.reads("[@metadata][host]") {
			steps = append(steps, unlessThere("[@metadata][host]", "${POD_NAME}"))
		}
	}
	return steps
}

// reads reports whether the configuration names a field anywhere.
func (im *importer) reads(field string) bool {
	return slices.ContainsFunc(im.files, func(file logstash.File) bool { return strings.Contains(file.Text, field) })
}

func (p *plugin) fileInput(v *vertex) {
	p.note("on a cluster, mount the files")
	p.needless("new files are found at every look", "discover_interval")
	p.needless("files are read one after another", "max_open_files", "close_older", "file_chunk_size", "file_chunk_count")
	p.needless("the checkpoint looks after itself", "sincedb_clean_after", "sincedb_write_interval")
	p.lacks("narrow the globs of path", "exclude", "ignore_older")
	p.rename("stat_interval", "interval")
	if o := p.find("interval"); o != nil {
		o.Value.Text = strings.NewReplacer(" ", "", "seconds", "s", "second", "s", "sec", "s").Replace(o.Value.Text)
	}
	start, exits := p.choose("start_position", "end", "beginning"), p.isSet("exit_after_read")
	if p.choose("mode", "tail", "read") == "read" {
		p.note("no file is deleted or logged once it is read")
		p.take("file_completed_action")
		p.take("file_completed_log_path")
	} else if start == "end" {
		p.note("at the first start, files are read from their beginning; Logstash would skip what they hold by then")
	}
	if exits {
		p.fill("mode", "batch")
	}
	p.fill("mode", "streaming")
	p.keepPosition(v, p.hasSincedb())
}

func (p *plugin) hasSincedb() bool {
	if path := strings.ToLower(p.text("sincedb_path")); path == "/dev/null" || path == "nul" {
		p.take("sincedb_path")
		return false
	}
	p.needless("the position is kept under STATE_URL", "sincedb_path")
	return true
}

func (p *plugin) keepPosition(v *vertex, keeps bool) {
	if v.single = true; keeps {
		p.keepState(v)
		p.note("Logstash's position is not carried over")
	} else {
		v.stateURL = "none"
	}
}

func (p *plugin) jdbcInput(v *vertex) {
	for _, name := range []string{"connection_string", "user", "password"} {
		p.rename("jdbc_"+name, name)
	}
	p.rename("jdbc_default_timezone", "timezone")
	p.needless("the drivers are built in", "jdbc_driver_class", "jdbc_driver_library")
	p.needless("rows pass through none in Logstash either", "codec")
	p.needless("rows are streamed", "jdbc_paging_enabled", "jdbc_page_size", "jdbc_fetch_size")
	p.needless("a lost connection is made again", "jdbc_validate_connection", "jdbc_validation_timeout", "connection_retry_attempts", "connection_retry_attempts_wait_time")
	p.needless("the position is kept under STATE_URL", "last_run_metadata_path")
	p.lacks("write the query into statement", "statement_filepath", "parameters")
	p.lacks("write jdbc_password, which becomes a key of the Secret", "jdbc_password_filepath")
	p.fill("lowercase_column_names", "true")
	if p.find("schedule") == nil {
		p.fill("mode", "batch")
	}
	tracks := strings.Contains(p.text("statement"), ":sql_last_value")
	if usesColumn := p.isSet("use_column_value"); tracks && !usesColumn {
		p.refuse(p.take("statement"), "needs use_column_value and a tracking_column: :sql_last_value cannot be the time of the last run")
		p.fill("statement", "SELECT 1")
	}
	if !tracks && p.find("statement") != nil {
		p.needless("the statement has no :sql_last_value", "tracking_column", "tracking_column_type")
	}
	forgets := p.isSet("clean_run")
	p.keepPosition(v, p.choose("record_last_run", "true", "false") == "true" && !forgets && tracks)
}

func (p *plugin) httpInput(v *vertex) {
	p.note("it is Numaflow's http source: senders POST to https://" + p.Name + "-" + v.name + ":8443/vertices/" + v.name +
		". A body that is one JSON object is the event, and any other its message; no field tells the sender or the headers")
	p.take("host")
	p.take("port")
	p.lacks("give the source a bearer token, with auth.token", "user", "password")
	p.choose("codec", "plain", "json")
	p.refuseRest()
}
