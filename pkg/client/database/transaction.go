package database

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Command is a statement with its arguments.
type Command struct {
	text      string
	arguments []any
}

// Clone returns a command that shares no memory with the events that it was made of.
func (c Command) Clone() Command {
	c.arguments = slices.Clone(c.arguments)
	for i, argument := range c.arguments {
		if text, ok := argument.(string); ok {
			c.arguments[i] = strings.Clone(text)
		}
	}
	return c
}

// Transact runs all the commands, or none.
func (d *Database) Transact(ctx context.Context, commands []Command) error {
	return d.transact(ctx, commands, true)
}

func (d *Database) transact(ctx context.Context, commands []Command, commits bool) (err error) {
	pool, err := d.Pool(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, d.queryTimeout, errSilent)
	defer cancel()
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return d.describeError(err)
	}
	for _, command := range commands {
		if _, err := tx.ExecContext(ctx, command.text, command.arguments...); err != nil {
			_ = tx.Rollback() // if this fails, the connection is gone, and the transaction with it
			if errors.Is(context.Cause(ctx), errSilent) {
				return fmt.Errorf("%s: a transaction took over %s, the limit of QUERY_TIMEOUT", d, d.queryTimeout)
			}
			return d.explain(err)
		}
	}
	if !commits {
		return d.describeError(tx.Rollback())
	}
	if err = d.explain(tx.Commit()); err != nil && !errors.Is(err, ErrRefused) { // as by a deferred constraint
		return classified{err, ErrInDoubt}
	}
	return err
}
