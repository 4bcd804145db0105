// Package sql is the filter that runs a statement for each event.
package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/numastash/numastash/pkg/client/database"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/cache"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:     "sql",
	Summary:  "Runs a statement for each event, and puts the rows that it gives into a field.",
	Logstash: fromLogstash,
}, build)

type settings struct {
	database.Settings
	Statement string `required:"true" desc:"One statement, with :name for a field and #{name} for a variable."`
	database.ParameterSettings
	Target               event.Ref           `default:"rows" desc:"Where the rows go, as an array of objects."`
	DefaultHash          config.Document     `desc:"An object that stands as the only row where the statement gives none."`
	TagOnDefaultUse      config.List[string] `desc:"Tags for an event that gets DEFAULT_HASH."`
	LowercaseColumnNames bool                `desc:"Whether to write column names in lower case."`
	MaxRows              int                 `default:"1000" min:"1" desc:"The most rows for one event. More are a failure."`
	Connections          int                 `default:"8" min:"1" desc:"How many statements run at once. SQLite runs those that write one at a time."`
	OutageTimeout        time.Duration       `unit:"s" desc:"How long a statement is tried again before its event fails. Without it no event fails for an outage."`
	cache.Options
}

type filter struct {
	settings
	db          *database.Database
	binding     *database.Binding
	retryBudget *node.RetryBudget
	maxBytes    int
	results     *cache.Cache[string, string] // the rows as JSON; empty for a statement without a result
	turns       *semaphore.Weighted          // held through an outage too, so that only a few events knock
	// lastGood is a statement that has worked, and so can show that an error is one event's alone.
	lastGood atomic.Pointer[database.Command]
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	f := &filter{settings: s, maxBytes: setup.MaxRecordBytes, results: s.NewAnswers()}
	setup.Traits.Tags = node.Tags(s.TagOnDefaultUse)
	switch kind := s.DefaultHash.Value().Kind(); {
	case kind == event.Absent && len(s.TagOnDefaultUse) > 0:
		return f, config.Wrongf("TAG_ON_DEFAULT_USE", "needs DEFAULT_HASH")
	case kind != event.Absent && kind != event.Object:
		return f, config.Wrongf("DEFAULT_HASH", "must be an object, such as {name: unknown}")
	}
	if s.ConnectionString == "" || s.Statement == "" {
		return f, nil
	}
	var err error
	if f.db, err = s.New(func(password string) { setup.Variables().Hide(setup.Name("PASSWORD"), password) }); err != nil {
		return f, err
	}
	if f.binding, err = s.NewBinding(f.db, s.Statement); err != nil {
		return f, err
	}
	setup.Traits.SharesState = true
	setup.Traits.Waits = f.binding.OnlyReads() // a batch's changes keep their order
	f.db.MustExist = f.binding.OnlyReads()
	if !f.binding.OnlyReads() && f.db.TakesOneWriter() {
		s.Connections = 1
	}
	f.db.Connections, f.turns = s.Connections, semaphore.NewWeighted(int64(s.Connections))
	f.retryBudget = setup.NewRetryBudget("the database", s.OutageTimeout)
	return f, nil
}

func (f *filter) Connect(ctx context.Context) error {
	defer f.db.Close()
	f.db.MustExist = true
	return f.binding.Check(ctx)
}

func (f *filter) Apply(ctx context.Context, e *event.Event) error {
	rows, err := f.rowsFor(ctx, e)
	if f.DefaultHash.Value() != nil && rows.Len() == 0 {
		rows = e.NewArray(e.Clone(f.DefaultHash.Value()))
		for _, tag := range f.TagOnDefaultUse {
			e.AddTag(tag)
		}
	}
	if rows == nil {
		return err
	}
	return cmp.Or(err, e.Set(f.Target, rows))
}

// rowsFor returns nil for a statement that gives no result.
func (f *filter) rowsFor(ctx context.Context, e *event.Event) (*event.Value, error) {
	q, err := f.binding.Query(e)
	if err != nil {
		return nil, err
	}
	if f.CacheSize == 0 {
		return f.query(ctx, e, q)
	}
	text, err := f.results.Load(ctx, f.binding.Key(e), func() (string, int, error) {
		rows, err := f.query(ctx, e, q)
		text := rows.Text()
		return text, len(text), err
	})
	if err != nil || text == "" {
		return nil, err
	}
	return e.Parse(text)
}

func (f *filter) query(ctx context.Context, e *event.Event, q database.Query) (rows *event.Value, err error) {
	if err := f.turns.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer f.turns.Release(1)
	run := func() (err error) {
		rows, err = f.run(ctx, e, q)
		return err
	}
	err = f.retryBudget.Do(ctx, func() error {
		err := run()
		if good := f.lastGood.Load(); good != nil && errors.Is(err, database.ErrUnlisted) {
			err = f.db.Attribute(ctx, err, slices.Values([]database.Command{*good}), run)
		}
		if err == nil {
			f.lastGood.Store(new(q.Command().Clone()))
		}
		if errors.Is(err, database.ErrRefused) {
			return retry.Permanent(err)
		}
		return err
	})
	return rows, err
}

func (f *filter) run(ctx context.Context, e *event.Event, q database.Query) (*event.Value, error) {
	rows, size := e.NewArray(), 0
	givesRows, err := f.db.Run(ctx, q, func(row database.Row) error {
		if rows.Len() == f.MaxRows {
			return retry.Permanent(fmt.Errorf("the statement gives more than %d rows (MAX_ROWS)", f.MaxRows))
		}
		object := e.NewObject()
		for i, column := range row.Columns {
			text := e.BuildBytes(func(dst []byte) []byte { return f.db.AppendJSON(dst, column.Kind, row.Values[i]) })
			size += len(text)
			if size > f.maxBytes {
				return retry.Permanent(fmt.Errorf("the rows have more than %d bytes (NUMASTASH_MAX_RECORD_BYTES)", f.maxBytes))
			}
			v, err := e.ParseBytes(text)
			if err != nil {
				return retry.Permanent(fmt.Errorf("the column %s: %w", column.Name, err))
			}
			object.Put(f.fieldName(column), v)
		}
		rows.Append(object)
		return nil
	})
	if err != nil || !givesRows {
		return nil, err
	}
	return rows, nil
}

func (f *filter) fieldName(column database.Column) string {
	if f.LowercaseColumnNames {
		return strings.ToLower(column.Name)
	}
	return column.Name
}
