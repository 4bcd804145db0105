package csv

import "github.com/numastash/numastash/pkg/lang/logstash"

// fromLogstash takes the options of Logstash's csv codec, or of a csv filter that learns its header.
func fromLogstash(d *logstash.Draft) {
	for _, name := range []string{"separator", "quote_char", "columns"} {
		d.Rename(name, "csv_"+name)
	}
	d.Rename("convert", "csv_schema")
	d.Default("csv_separator", ",")
	d.Default("csv_quote_char", `"`)
	learnsHeader := d.TakeBool("autodetect_column_names")
	switch {
	case d.Find("csv_columns") != nil:
	case learnsHeader:
		d.Default("csv_header_row", "1")
	default:
		d.Errorf(d.At, "%s needs columns or autodetect_column_names here", d.Title)
	}
	d.Choose("source", "message", "[message]")
	d.Choose("autogenerate_column_names", "true")
	d.Choose("skip_empty_columns", "false")
	d.Ignore("each file's header is read once, and empty rows are skipped", "skip_header", "skip_empty_rows")
}
