package database

import (
	"context"
	"errors"
	"fmt"
)

// Command is a statement with its arguments.
type Command struct {
	text      string
	arguments []any
}

// Transact runs all the commands, or none.
func (d *Database) Transact(ctx context.Context, commands []Command) (err error) {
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
	if err = d.explain(tx.Commit()); err != nil && !errors.Is(err, ErrRefused) { // as by a deferred constraint
		return judged{err, ErrInDoubt}
	}
	return err
}
