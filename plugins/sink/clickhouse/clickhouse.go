// Package clickhouse is the sink that inserts events into ClickHouse, over HTTP.
package clickhouse

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/bulk"
	"github.com/numastash/numastash/pkg/node"
)

// Node is the sink's definition.
var Node = node.DefineSink(node.Info{
	Name:    "clickhouse",
	Summary: "Inserts each event as a row of a ClickHouse table.",
}, build)

type settings struct {
	Endpoint        httpclient.Endpoint           `required:"true" desc:"The server's HTTP interface, as in http://clickhouse:8123."`
	Database        string                        `desc:"The database. The default is the user's own."`
	Table           event.Template                `required:"true" desc:"The table, without its database. It may hold fields."`
	Columns         config.Map[string, event.Ref] `desc:"Columns, each with its field. Only these are then written. Without it, each field goes to the column of its name."`
	UnknownFields   string                        `default:"reject" oneof:"reject,skip" desc:"Whether an event is rejected if it has a field that the table lacks, or stored without that field."`
	InsertSettings  config.Map[string, string]    `desc:"Further settings of ClickHouse for each insert, such as insert_quorum."`
	MaxRequestBytes int                           `default:"16777216" min:"1" desc:"The most bytes of an insert, before compression. A larger event goes alone."`
	httpclient.Settings
}

type sink struct {
	settings
	server *server
	sender bulk.Sender[*row]
	// unanswered has the token of each insert that may or may not have been stored, by its content.
	unanswered map[event.ID]string
}

type row struct {
	bulk.Item
	line []byte
	id   event.ID
}

func build(s settings, setup *node.Setup) (node.Sink, error) {
	server, err := newServer(&s, setup)
	if len(s.Columns) > 0 && setup.Given("UNKNOWN_FIELDS") {
		err = errors.Join(err, config.Wrongf("UNKNOWN_FIELDS", "is not used with COLUMNS"))
	}
	k := &sink{settings: s, server: server, unanswered: map[event.ID]string{}}
	k.sender.MaxBytes = s.MaxRequestBytes
	return k, err
}

func (s *sink) Connect(ctx context.Context) error {
	if !s.Table.IsConstant() {
		_, err := s.server.query(ctx, "SELECT 1", nil, nil)
		return err
	}
	_, err := s.describe(ctx, s.Table.String())
	return err
}

func (s *sink) Close() error {
	s.server.client.Close()
	return nil
}

// destination is one table's share of a batch.
type destination struct {
	table   *table
	refusal error // why no event can go there
	rows    []*row
}

// Write describes each table anew, which costs less than the insert does, and needs no restart after an ALTER.
func (s *sink) Write(ctx context.Context, batch *node.Delivery) error {
	destinations := map[string]*destination{}
	for i, e := range batch.Parsed {
		name, err := s.Table.Resolve(e, nil)
		if err != nil {
			batch.Reject(i, err)
			continue
		}
		to := destinations[name]
		if to == nil {
			to = &destination{}
			to.table, to.refusal = s.describe(ctx, name)
			if to.refusal != nil && !bulk.IsRefused(to.refusal) {
				return to.refusal
			}
			destinations[name] = to
		}
		if err := to.add(i, e); err != nil {
			batch.Reject(i, err)
		}
	}
	for _, to := range destinations {
		_ = s.sender.Send(ctx, to.rows, func(rows []*row) error { return s.insert(ctx, to.table, rows) })
		bulk.Report(batch, to.rows)
	}
	return nil
}

var _ node.Previewer = (*sink)(nil)

func (s *sink) Preview(e *event.Event) (node.Preview, error) {
	table, err := s.Table.Resolve(e, nil)
	return node.Preview{"table": table}, err
}

func (d *destination) add(place int, e *event.Event) (err error) {
	if d.refusal != nil {
		return d.refusal
	}
	line := e.BuildBytes(func(dst []byte) []byte {
		dst, err = d.table.appendRow(dst, e)
		return dst
	})
	if err == nil {
		d.rows = append(d.rows, &row{bulk.Item{Event: place, Size: len(line)}, line, e.ID()})
	}
	return err
}

const maxNameBytes = 255

// classify refuses the events of a table that cannot be written only if they have named it.
func (s *sink) classify(err error) error {
	if code := codeOf(err); !s.Table.IsConstant() && (code == unknownTable || code == accessDenied || code == notImplemented) {
		return bulk.Refused(err)
	}
	return err
}

func (s *sink) describe(ctx context.Context, name string) (*table, error) {
	if name == "" || len(name) > maxNameBytes {
		return nil, bulk.Refused(fmt.Errorf("a table's name must have 1 to %d bytes", maxNameBytes))
	}
	quoted := quote(name)
	if s.Database != "" {
		quoted = quote(s.Database) + "." + quoted
	}
	description, err := s.server.query(ctx, "DESCRIBE TABLE "+quoted+" FORMAT JSONEachRow", nil, nil)
	if err != nil {
		return nil, s.classify(err)
	}
	return newTable(quoted, description, &s.settings)
}

// insert always gives a token. Without one, a table that deduplicates would drop a new batch for looking like an earlier one.
func (s *sink) insert(ctx context.Context, t *table, rows []*row) error {
	size := 0
	for _, r := range rows {
		size += r.Size
	}
	body, ids, allHaveIDs := make([]byte, 0, size), []byte(nil), true
	for _, r := range rows {
		body, ids, allHaveIDs = append(body, r.line...), r.id.Append(ids), allHaveIDs && !r.id.IsZero()
	}
	content := event.NewID(t.insert).ExtendBy(ids).ExtendBy(body)
	token, isRetry := s.unanswered[content]
	if allHaveIDs {
		token = content.String()
	} else if !isRetry {
		token = rand.Text()
	}
	err := s.classify(s.server.insert(ctx, t.insert, token, body))
	delete(s.unanswered, content)
	if err != nil && !bulk.IsRefused(err) && !allHaveIDs {
		const mostRemembered = 10_000
		if len(s.unanswered) >= mostRemembered {
			clear(s.unanswered)
		}
		s.unanswered[content] = token
	}
	return err
}
