package sql

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/client/database"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

var fromLogstash = []logstash.Import{{Name: "jdbc_streaming", Rewrite: rewrite}}

func rewrite(d *logstash.Draft) {
	// Logstash's database library keeps the case of a column's name for the other products.
	if regexp.MustCompile(`(?i)oracle|sqlserver|jtds`).MatchString(d.Text("jdbc_driver_class")) {
		d.Default("lowercase_column_names", "true")
	}
	database.FromLogstash(d)
	d.Ignore("parameters are always bound", "prepared_statement_name", "prepared_statement_warn_on_constant_usage")
	d.Unsupported("write the driver's options into jdbc_connection_string", "sequel_opts")
	d.Default("tag_on_failure", "_jdbcstreamingfailure")
	d.Default("tag_on_default_use", "_jdbcstreamingdefaultsused")
	setDefault(d, "default_hash", logstash.Value{Kind: logstash.Hash})
	if d.Choose("use_cache", "true", "false") == "true" {
		d.Default("cache_size", "500")
	} else {
		d.Ignore("use_cache is false", "cache_size", "cache_expiration")
	}
	if d.TakeBool("use_prepared_statements") {
		d.Ignore("a prepared statement has none in Logstash either", "parameters")
		nameBindValues(d)
	} else {
		d.Ignore("use_prepared_statements is false", "prepared_statement_bind_values")
	}
	importParameters(d)
}

func setDefault(d *logstash.Draft, name string, value logstash.Value) {
	if d.Find(name) == nil {
		d.Default(name, "")
		d.Find(name).Value = value
	}
}

// importParameters leaves out those that the statement does not use, and makes an absent field NULL.
func importParameters(d *logstash.Draft) {
	parameters := d.Find("parameters")
	if parameters == nil {
		return
	}
	used := regexp.MustCompile(`:\w+`).FindAllString(d.Text("statement"), -1)
	parameters.Value = parameters.Value.AsHash()
	parameters.Value.Entries = slices.DeleteFunc(parameters.Value.Entries, func(p logstash.Entry) bool { return !slices.Contains(used, ":"+p.Name) })
	optional := logstash.Value{Kind: logstash.List}
	for _, parameter := range parameters.Value.Entries {
		optional.Items = append(optional.Items, logstash.Value{Text: parameter.Name})
	}
	setDefault(d, "optional", optional)
}

// nameBindValues replaces each ? by a named parameter, or by its value if that is a constant.
func nameBindValues(d *logstash.Draft) {
	var bound []logstash.Value
	if values := d.Take("prepared_statement_bind_values"); values != nil {
		bound = values.Value.Items
		if values.Value.Kind != logstash.List {
			bound = []logstash.Value{values.Value}
		}
	}
	statement := d.Find("statement")
	if statement == nil {
		return
	}
	pieces := strings.Split(statement.Value.Text, "?")
	if len(pieces) != len(bound)+1 {
		d.Refuse(statement, "must have one ? for each of prepared_statement_bind_values")
		return
	}
	parameters := logstash.Value{Kind: logstash.Hash}
	for i, value := range bound {
		switch name := "p" + strconv.Itoa(i+1); {
		case regexp.MustCompile(`%\{.*\}|^(\[[^\]]+\])+$`).MatchString(value.Text):
			pieces[i] += ":" + name
			parameters.Entries = append(parameters.Entries, logstash.Entry{Name: name, Value: value})
		case value.Kind == logstash.Number:
			pieces[i] += "(" + value.Text + ")"
		case strings.Contains(value.Text, `\`) || strings.Contains(value.Text, "${"):
			d.Refuse(statement, "has a constant with a backslash or a variable among its bind values: write that into the statement")
		default:
			pieces[i] += "'" + strings.ReplaceAll(value.Text, "'", "''") + "'"
		}
	}
	statement.Value.Text = strings.Join(pieces, "")
	setDefault(d, "parameters", parameters)
}
