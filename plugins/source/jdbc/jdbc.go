// Package jdbc is the source that polls a database with a query.
package jdbc

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/client/database"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/poll"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the source's definition.
var Node = node.DefineSource(node.Info{
	Name:     "jdbc",
	Summary:  "Polls PostgreSQL, MySQL, MariaDB, SQL Server, Oracle or SQLite, and gives each row as an event.",
	Logstash: fromLogstash,
}, build)

type settings struct {
	database.Settings
	Statement            string              `required:"true" desc:"The query. :sql_last_value in it stands for how far TRACKING_COLUMN has been read."`
	Schedule             poll.Schedule       `default:"* * * * *" desc:"When a streaming source runs the query: a cron expression, or a pause such as 30s."`
	TrackingColumn       string              `desc:"The column of the result that grows with new rows."`
	TrackingColumnType   string              `default:"numeric" oneof:"numeric,timestamp" desc:"What that column holds."`
	InitialValue         string              `desc:"The first :sql_last_value: a whole number, or a time. The default is 0, or 1970-01-01 00:00:00."`
	Overlap              string              `desc:"How far back each query reads again, so that rows that commit late come at once: a duration, or a number for a numeric column. The default is 5m, and for a number what came in the last 5 minutes, up to 10,000 rows."`
	RecheckRows          int64               `default:"1000000" min:"0" desc:"How many older rows the source checks for ones that were committed too late for OVERLAP. With 0 it checks none."`
	KeyColumns           config.List[string] `desc:"The columns that identify a row, together with the tracking column. They tell a row that was already read. The default is all columns."`
	PageSize             int                 `min:"1" desc:"About how many new rows one query asks for. Without it, one query streams them all."`
	LowercaseColumnNames bool                `desc:"Whether to write column names in lower case."`
	DatesAsTimes         bool                `desc:"Whether to write a date as the time at which it starts in UTC."`
}

const lastValue = "sql_last_value"

type source struct {
	settings
	db        *database.Database
	statement *database.Statement
	// nullsStatement gives the rows whose tracking value is NULL. It is nil if STATEMENT is not of a form that allows one.
	nullsStatement *database.Statement
	scale          scale
	now            func() time.Time
	log            *slog.Logger

	reading progress
	// acknowledged is a copy of reading, from the moment up to which all is acknowledged.
	acknowledged progress
}

func build(s settings, setup *node.Setup) (node.Source, error) {
	src := &source{settings: s, now: setup.Now, log: setup.Log}
	scale, scaleErr := newScale(s)
	errs := config.Checks{scaleErr, poll.RefuseShards(setup)}
	for _, option := range []string{"TRACKING_COLUMN_TYPE", "INITIAL_VALUE", "OVERLAP", "RECHECK_ROWS", "PAGE_SIZE"} {
		errs.WrongIf(s.TrackingColumn == "" && setup.Given(option), option, "it needs %s", setup.Name("TRACKING_COLUMN"))
	}
	if s.ConnectionString == "" {
		return src, errors.Join(errs...)
	}
	db, err := s.New(func(password string) { setup.Variables().Hide(setup.Name("PASSWORD"), password) })
	if err == nil && s.Statement != "" {
		db.ReadOnly, scale.db = true, db
		src.db, src.scale = db, scale
		err = config.Wrong("STATEMENT", src.parseStatement(setup))
	}
	return src, errors.Join(append(errs, err)...)
}

func (s *source) parseStatement(setup *node.Setup) (err error) {
	s.statement, err = s.db.Parse(s.Statement, lastValue)
	switch {
	case err != nil:
		return err
	case s.TrackingColumn == "" && len(s.statement.Parameters) > 0:
		return fmt.Errorf(":%s needs %s", lastValue, setup.Name("TRACKING_COLUMN"))
	case s.TrackingColumn != "" && s.statement.Limit != "":
		return fmt.Errorf("%s would cut off rows that are then never read; use %s instead", s.statement.Limit, setup.Name("PAGE_SIZE"))
	}
	if text, found := s.db.AskingForNulls(s.Statement, lastValue); found {
		s.nullsStatement, err = s.db.Parse(text, lastValue)
	}
	return err
}

func (s *source) Origin() string {
	origin := fmt.Sprintf("%q in %s", strings.Join(strings.Fields(s.Statement), " "), s.db)
	if s.TrackingColumn != "" {
		origin += fmt.Sprintf(", by %s (%s)", strings.ToLower(s.TrackingColumn), s.TrackingColumnType)
	}
	return origin
}

func (s *source) Connect(ctx context.Context) error {
	defer s.db.Close()
	if err := s.scale.start(s.now()); err != nil {
		return err
	}
	if !s.statement.IsQuery() { // a procedure cannot be tried without running it
		_, err := s.db.Pool(ctx)
		return err
	}
	if err := s.describe(ctx); err != nil {
		return err
	}
	return s.checkTimes(ctx)
}

func (s *source) Read(ctx context.Context, out *node.Output) error {
	defer s.db.Close()
	if err := s.scale.start(out.Execution().First); err != nil {
		return err
	}
	if s.nullsStatement == nil && len(s.statement.Parameters) > 0 {
		s.log.Warn("the statement has no plain column > :sql_last_value, so rows whose tracking value is NULL arrive only if it asks for them")
	}
	switch {
	case s.RecheckRows == 0:
		s.reading.history = nil
	case s.TrackingColumn != "" && s.reading.span == nil:
		s.reading.history = &history{From: poll.NoCursor, CountedAt: s.now().UTC()}
	}
	r := &reader{source: s, out: out, last: poll.NoCursor, upstreamID: event.NewID(s.Origin())}
	if out.Streams() && s.Schedule.IsCron() {
		if err := s.Schedule.Wait(ctx); err != nil {
			return err
		}
	}
	for {
		if err := r.poll(ctx); err != nil || !out.Streams() {
			return err
		}
		if err := s.Schedule.Wait(ctx); err != nil {
			return err
		}
	}
}

// describe checks the settings against the result's columns, and tells the scale which it is to read.
func (s *source) describe(ctx context.Context) error {
	columns, err := s.db.Describe(ctx, s.query())
	if err != nil {
		return err
	}
	shape, err := s.newShape(columns)
	if err != nil || shape.tracking < 0 {
		return err
	}
	return s.scale.adopt(columns[shape.tracking])
}

// checkTimes finds numbers in a column of times. SQLite takes them for less than any time, so no query would give them.
func (s *source) checkTimes(ctx context.Context) error {
	if !s.scale.isTime {
		return nil
	}
	q := s.query()
	q.Arguments[lastValue] = int64(0)
	return s.db.Least(ctx, q, func(value any) error {
		_, _, err := s.scale.cursor(value, nil)
		return err
	})
}

func (s *source) query() database.Query {
	return database.Query{Statement: s.statement, OrderBy: s.scale.column, Arguments: map[string]driver.Value{lastValue: s.scale.lastValue(s.reading.span)}}
}

var fromLogstash = []logstash.Import{{
	Renamed: map[string]string{"jdbc_default_timezone": "timezone"},
	Rewrite: rewrite,
}}

func rewrite(d *logstash.Draft) {
	database.FromLogstash(d)
	d.Ignore("rows pass through none in Logstash either", "codec")
	d.Ignore("rows are streamed", "jdbc_paging_enabled", "jdbc_page_size", "jdbc_fetch_size")
	d.Ignore("the position is kept under STATE_URL", "last_run_metadata_path")
	d.Unsupported("write the query into statement", "statement_filepath", "parameters")
	d.Unsupported("write jdbc_password, which becomes a key of the Secret", "jdbc_password_filepath")
	d.Default("lowercase_column_names", "true")
	d.Default("dates_as_times", "true")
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
