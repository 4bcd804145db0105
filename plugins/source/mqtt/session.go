package mqtt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/state"
)

// sessionFormat holds the client id of the session that a shard has opened. Only by that can a
// source that starts tell a lost session from a first one.
var sessionFormat = state.Format{Name: "mqtt-session", Version: 1}

func (r *reader) sessionBlob() string {
	return fmt.Sprint("session-", r.out.Shard().Index)
}

// restoreSession finds out whether an earlier run has opened the session.
func (r *reader) restoreSession(ctx context.Context) error {
	if r.store == nil || r.session.Expiry == 0 || r.hasSession {
		return nil
	}
	stored, err := state.ReadAll(ctx, r.store, r.sessionBlob())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		stored, err = sessionFormat.Unwrap(stored)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.store.Address(r.sessionBlob()), err)
	}
	r.hasSession = string(stored) == r.session.ClientID
	return nil
}

// checkSession reports a session that the broker should have had, and notes that there is one now.
func (r *reader) checkSession(ctx context.Context) error {
	name := "the session " + r.session.ClientID
	switch {
	case r.session.Expiry == 0:
		return nil
	case r.conn.Welcome.SessionPresent:
	case r.hasSession:
		return r.out.Fail(node.Input{Name: name}, errors.New("the broker has lost it, with all that was published while the source was away"))
	case r.store == nil:
		r.out.WarnOfLoss("unless this is the source's first start, the broker has lost its messages",
			fmt.Errorf("%s is new; with STATE_URL the source could tell", name))
	}
	if !r.hasSession && r.store != nil {
		if err := r.store.Put(ctx, r.sessionBlob(), sessionFormat.Wrap([]byte(r.session.ClientID))); err != nil {
			return fmt.Errorf("%s: %w", r.store.Address(r.sessionBlob()), err)
		}
	}
	r.hasSession = true
	return nil
}
