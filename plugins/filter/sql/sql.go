// Package sql is the filter that runs a statement for each event.
package sql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/numastash/numastash/pkg/client/database"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// Node is the filter's definition.
var Node = node.DefineFilter(node.Info{
	Name:    "sql",
	Summary: "Runs a statement for each event, and puts the rows that it gives into a field.",
}, build)

type settings struct {
	database.Settings
	Statement string `required:"true" desc:"One statement, with :name for a field and #{name} for a variable."`
	database.ParameterSettings
	Target        event.Ref     `default:"rows" desc:"Where the rows go, as an array of objects."`
	MaxRows       int           `default:"1000" min:"1" desc:"The most rows for one event. More are a failure."`
	Connections   int           `default:"8" min:"1" desc:"How many statements run at once. SQLite runs those that write one at a time."`
	OutageTimeout time.Duration `unit:"s" desc:"How long a statement is tried again before its event fails. Without it no event fails for an outage."`
}

type filter struct {
	settings
	db          *database.Database
	binding     *database.Binding
	retryBudget *node.RetryBudget
	maxBytes    int
	turns       *semaphore.Weighted // held through an outage too, so that only a few events knock
	// lastGood is a statement that has worked, and so can show that an error is one event's alone.
	lastGood atomic.Pointer[database.Command]
}

func build(s settings, setup *node.Setup) (node.Filter, error) {
	f := &filter{settings: s, maxBytes: setup.MaxRecordBytes}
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
	q, err := f.binding.Query(e)
	if err != nil {
		return err
	}
	if err := f.turns.Acquire(ctx, 1); err != nil {
		return err
	}
	defer f.turns.Release(1)
	return f.retryBudget.Do(ctx, func() error {
		run := func() error { return f.run(ctx, e, q) }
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
}

func (f *filter) run(ctx context.Context, e *event.Event, q database.Query) error {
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
			object.Put(column.Name, v)
		}
		rows.Append(object)
		return nil
	})
	if err != nil || !givesRows {
		return err
	}
	if err := e.Set(f.Target, rows); err != nil {
		return retry.Permanent(err)
	}
	return nil
}
