// Package jdbc is the sink that writes events to a database.
package jdbc

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"strings"

	"github.com/numastash/numastash/pkg/client/database"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/bulk"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:     "jdbc",
	Summary:  "Inserts or upserts events into PostgreSQL, MySQL, MariaDB, SQL Server, Oracle or SQLite, a batch in a transaction.",
	Logstash: []logstash.Import{{Instead: "numastash's jdbc sink takes a TABLE, or a STATEMENT with named parameters"}},
}, build)

type settings struct {
	database.Settings
	tableSettings
	Statement string `desc:"A statement to run for each event, in place of TABLE, with :name for a field and #{name} for a variable."`
	database.ParameterSettings
}

type sink struct {
	tableSettings
	db      *database.Database
	binding *database.Binding // nil for a TABLE

	seed maphash.Seed
	// inDoubt holds the events whose commit got no answer, until they have come again.
	inDoubt map[uint64]bool
	// rows is the batch that is being written, and lastStored a row of it or of an earlier one.
	rows       []*row
	lastStored *witness
}

// witness is a stored row, which can show later that its table still works.
type witness struct {
	table   string
	digest  uint64
	command database.Command
}

// row is an event as a table's record, or else as a statement.
type row struct {
	bulk.Item
	digest  uint64
	record  *database.Record
	command database.Command
}

func (r *row) table() string {
	if r.record == nil {
		return ""
	}
	return r.record.Table()
}

func build(s settings, setup *node.Setup) (node.Sink, error) {
	out := &sink{tableSettings: s.tableSettings, seed: maphash.MakeSeed(), inDoubt: map[uint64]bool{}}
	var errs config.Checks
	errs.WrongIf(setup.Given("TABLE") == setup.Given("STATEMENT"), "TABLE", "set either this or %s", setup.Name("STATEMENT"))
	for _, option := range [][2]string{{"COLUMNS", "TABLE"}, {"KEYS", "TABLE"}, {"PARAMETERS", "STATEMENT"}, {"TYPES", "STATEMENT"}, {"OPTIONAL", "STATEMENT"}} {
		errs.WrongIf(setup.Given(option[0]) && !setup.Given(option[1]), option[0], "it needs %s", setup.Name(option[1]))
	}
	errs = append(errs, s.check())
	if s.ConnectionString == "" {
		return out, errors.Join(errs...)
	}
	var err error
	if out.db, err = s.New(func(password string) { setup.Variables().Hide(setup.Name("PASSWORD"), password) }); err == nil {
		out.db.MustExist = true
		if s.Statement != "" {
			out.binding, err = s.NewBinding(out.db, s.Statement)
		}
	}
	return out, errors.Join(append(errs, err)...)
}

func (s *sink) Connect(ctx context.Context) error {
	defer s.db.Close()
	if s.binding != nil {
		return s.binding.Check(ctx)
	}
	if name, isConstant := s.Table.constant(); isConstant {
		_, err := s.lookUp(ctx, name)
		return err
	}
	_, err := s.db.Pool(ctx)
	return err
}

func (s *sink) Close() error {
	s.db.Close()
	return nil
}

func (s *sink) Write(ctx context.Context, batch *node.Delivery) error {
	rows, err := s.read(ctx, batch)
	if err != nil {
		return err
	}
	s.rows = rows
	outage := new(bulk.Sender[*row]).Send(ctx, rows, func(rows []*row) error { return s.store(ctx, rows) })
	s.rows = nil
	bulk.Report(batch, rows)
	if outage == nil {
		clear(s.inDoubt)
	}
	return nil
}

var _ node.Previewer = (*sink)(nil)

func (s *sink) Preview(e *event.Event) (node.Preview, error) {
	if s.binding != nil {
		_, err := s.binding.Query(e)
		return nil, err
	}
	name, err := s.Table.of(e)
	if err != nil {
		return nil, fmt.Errorf("TABLE: %w", err)
	}
	return node.Preview{"table": strings.Join(name, ".")}, nil
}

// read rejects the events that make no row. Tables are looked up anew for each batch, since they may be altered.
func (s *sink) read(ctx context.Context, batch *node.Delivery) (rows []*row, _ error) {
	layouts := map[string]*layout{}
	for i, e := range batch.Parsed {
		r := &row{Item: bulk.Item{Event: i}, digest: maphash.Bytes(s.seed, e.Bytes())}
		var rejection error
		if s.binding != nil {
			var q database.Query
			q, rejection = s.binding.Query(e)
			r.command = q.Command()
		} else if l, err := s.layoutFor(ctx, e, layouts); err != nil {
			return nil, err
		} else {
			r.record, rejection = l.record(e)
		}
		if rejection != nil {
			batch.Reject(i, rejection)
		} else {
			rows = append(rows, r)
		}
	}
	return rows, nil
}

// store tries one transaction. Halving one that is refused, unlike savepoints, finds what only a commit refuses too.
func (s *sink) store(ctx context.Context, rows []*row) error {
	transact := func() error { return s.db.Transact(ctx, s.commands(rows)) }
	err := transact()
	// Without COLUMNS, it is the event that names a generated column.
	namesGenerated := errors.Is(err, database.ErrGenerated) && s.binding == nil && s.Columns == nil
	if len(rows) == 1 && errors.Is(err, database.ErrUnlisted) && !namesGenerated {
		err = s.db.Attribute(ctx, err, s.othersThan(rows[0]), transact)
	}
	mayBeOfOneRow := errors.Is(err, database.ErrUnlisted) && len(rows) > 1
	switch {
	case err == nil:
		last := rows[len(rows)-1]
		s.lastStored = &witness{last.table(), last.digest, s.command(last).Clone()}
		return nil
	case errors.Is(err, database.ErrInDoubt):
		for _, r := range rows {
			s.inDoubt[r.digest] = true
		}
		return err
	case len(rows) == 1 && errors.Is(err, database.ErrDuplicate) && s.inDoubt[rows[0].digest]: // the row has met itself
		return nil
	case errors.Is(err, database.ErrRefused) || namesGenerated || mayBeOfOneRow:
		return bulk.Refused(err)
	default:
		return err
	}
}

// othersThan gives the rows that can show that a row's table works.
func (s *sink) othersThan(failed *row) iter.Seq[database.Command] {
	return func(yield func(database.Command) bool) {
		if w := s.lastStored; w != nil && w.digest != failed.digest && w.table == failed.table() && !yield(w.command) {
			return
		}
		for _, other := range s.rows {
			if other.digest != failed.digest && other.table() == failed.table() && !yield(s.command(other)) {
				return
			}
		}
	}
}

func (s *sink) command(r *row) database.Command {
	return s.commands([]*row{r})[0]
}

func (s *sink) commands(rows []*row) (commands []database.Command) {
	var records []*database.Record
	for _, r := range rows {
		if r.record != nil {
			records = append(records, r.record)
		} else {
			commands = append(commands, r.command)
		}
	}
	return append(commands, database.Insert(records)...)
}
