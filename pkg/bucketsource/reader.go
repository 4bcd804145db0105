package bucketsource

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/objectstore"
	"github.com/numastash/numastash/pkg/retry"
)

// reader is a source at work.
type reader struct {
	*source
	selection
	out      *node.Output
	deleter  *deleter // nil unless objects are deleted
	relisted bool
}

// pass lists the bucket and reads what is new. It reports whether that was all.
func (r *reader) pass(ctx context.Context) (complete bool, err error) {
	var found listing
	now := r.now()
	if err := r.out.Retry(ctx, func() (err error) {
		found, err = r.list(ctx, now)
		return err
	}); err != nil {
		return false, err
	}
	ctx, stopFetching := context.WithCancel(ctx)
	defer stopFetching()
	var denied denials
	for next := range r.fetchAhead(ctx, found.entries) {
		switch err := r.readObject(ctx, next); {
		case errors.Is(err, objectstore.ErrReplaced):
			// A stream finds the new object next time. A batch looks once more.
			found.complete = found.complete && (r.out.Streams() || r.relisted)
			r.relisted = true
		case errors.Is(err, objectstore.ErrDenied):
			denied.add(next.key, err)
		case err != nil:
			return false, err
		}
	}
	if denied.count > 0 && ctx.Err() == nil {
		if !r.out.Streams() {
			return false, &denied
		}
		r.log.Warn("trying again at the next listing", "reason", denied.Error())
		return true, nil
	}
	if ctx.Err() != nil || !found.complete || !slices.ContainsFunc(r.Prefix, prefix.hasDate) {
		return found.complete, ctx.Err()
	}
	// In whole hours, so that an idle source does not rewrite its checkpoint after each listing.
	return true, r.out.AfterAck(func() { r.ledger.finish(r.start, now.Truncate(time.Hour)) })
}

// denials are the objects that may be listed but not read. They stay unread, and hold up no others.
type denials struct {
	count int
	first error
}

func (d *denials) add(key string, err error) {
	if d.count++; d.first == nil {
		d.first = fmt.Errorf("%s: %w", key, err)
	}
}

func (d *denials) Error() string {
	return fmt.Sprintf("%d of the objects cannot be read; the first is %v", d.count, d.first)
}

func (r *reader) readObject(ctx context.Context, next *fetched) error {
	id := next.id()
	r.ledger.advance(id, unread, sent)
	input := node.Input{Name: r.bucket.Address(next.key), Acked: func(upTo codec.Position) { r.ledger.acknowledged(id, upTo) }}
	input.RecordsUnder, input.TimeField = r.layout.RecordsUnder, r.layout.TimeField
	input.From, input.Metadata = r.ledger.positionIn(id), r.metadata(next.object())
	err := r.out.Retry(ctx, func() error {
		body, object, err := r.open(ctx, next, input.From.Restart)
		if err == nil {
			input.Reader, input.Metadata = body, r.metadata(object)
			input.From, err = r.out.Decode(ctx, input)
			_ = body.Close() // all that is wanted of it has been read
		}
		for _, ofThisObject := range []error{fs.ErrNotExist, objectstore.ErrReplaced, objectstore.ErrArchived, objectstore.ErrDenied} {
			if errors.Is(err, ofThisObject) {
				return retry.Permanent(err)
			}
		}
		return err
	})
	outcome := map[bool]progress{false: stored, true: damaged}[input.From.Damaged]
	switch isGone := errors.Is(err, fs.ErrNotExist) || errors.Is(err, objectstore.ErrReplaced); {
	case errors.Is(err, objectstore.ErrArchived):
		outcome, err = damaged, r.out.Fail(input, err)
	case errors.Is(err, fs.ErrNotExist) && input.From.Offset > 0:
		outcome, err = unread, r.out.Fail(input, errors.New("the object was deleted before all of it was read"))
	case isGone || errors.Is(err, objectstore.ErrDenied):
		if r.ledger.advance(id, sent, unread); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
	}
	if err != nil {
		return err
	}
	e := next.entry
	return r.out.AfterAck(func() {
		if r.ledger.advance(id, sent, outcome) && outcome == stored {
			r.deleter.add(e)
		}
	})
}

func (r *reader) open(ctx context.Context, next *fetched, offset int64) (io.ReadCloser, objectstore.Object, error) {
	if <-next.ready; next.content != nil && offset <= int64(len(next.content)) {
		return io.NopCloser(bytes.NewReader(next.content[offset:])), next.described, nil
	}
	return r.bucket.Stream(ctx, next.object(), offset)
}

func (r *reader) metadata(object objectstore.Object) *event.Value {
	a := r.arena
	a.Recycle()
	metadata, own := a.NewObject(), a.NewObject()
	metadata.Put("s3", own)
	if own.Put("key", a.NewString(object.Key)); !r.IncludeMetadata {
		return metadata
	}
	own.Put("etag", a.NewString(`"`+object.ETag+`"`))
	own.Put("last_modified", a.NewTime(object.Modified))
	own.Put("content_length", a.NewInt(object.Size))
	own.Put("content_type", a.NewString(object.ContentType))
	if object.Encryption != "" {
		own.Put("server_side_encryption", a.NewString(object.Encryption))
	}
	user := a.NewObject()
	for _, name := range slices.Sorted(maps.Keys(object.Metadata)) {
		user.Put(strings.ToLower(name), a.NewString(object.Metadata[name]))
	}
	own.Put("metadata", user)
	return metadata
}
