package bucketsource

import (
	"context"
	"errors"
	"fmt"

	"github.com/numastash/numastash/pkg/client/objectstore"
	"github.com/numastash/numastash/pkg/retry"
)

// setAside is the error of an object that waits for the next listing.
type setAside struct{ error }

func (s setAside) Unwrap() error { return s.error }

// unreadable is the objects that may be listed but not read. They stay unread, and hold up no others.
type unreadable struct {
	count int
	first error
	// mayPass says that one of them failed as a busy server would.
	mayPass bool
}

func (u *unreadable) add(key string, err error) {
	u.count++
	u.mayPass = u.mayPass || !retry.IsMisconfigured(err)
	if u.first == nil {
		u.first = fmt.Errorf("%s: %w", key, err)
	}
}

func (u *unreadable) Error() string {
	return fmt.Sprintf("%d of the objects cannot be read; the first is %v", u.count, u.first)
}

var errETagDiffers = retry.Misconfigured(errors.New("its download has another ETag than the listing gave, for the second time in a row"))

// attemptsPerObject is how often a download may fail, while the bucket answers, before the others go first.
const attemptsPerObject = 3

// isOfThisObject tells a refusal of one object from an outage.
func (r *reader) isOfThisObject(ctx context.Context, err error, failures int) bool {
	if !errors.Is(err, objectstore.ErrRefused) {
		return false
	}
	return retry.IsMisconfigured(err) || failures >= attemptsPerObject && r.Connect(ctx) == nil
}
