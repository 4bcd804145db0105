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
	"sync/atomic"
	"time"

	"github.com/numastash/numastash/pkg/client/objectstore"
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// reader is a source at work.
type reader struct {
	*source
	selection
	out     *node.Output
	deleter *deleter // nil unless objects are deleted
	// replaced is the keys whose download, in the last pass, was not what had been listed.
	replaced map[string]bool
	// archivedCount is of the last listing, and turn says which of them to ask about.
	archivedCount int
	turn          uint64
	backlog       atomic.Pointer[backlog] // nil between passes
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
	r.warnIfLate(found.entries, now)
	ctx, stopFetching := context.WithCancel(ctx)
	defer stopFetching()
	var failed unreadable
	replaced, failedAgain := map[string]bool{}, 0
	bytesLeft := found.bytesLeftOut + unreadBytes(found.entries...)
	defer r.backlog.Store(nil)
	for next := range r.fetchAhead(ctx, found.entries) {
		r.publishBacklog(next.entry, bytesLeft)
		bytesLeft -= unreadBytes(next.entry)
		err := r.readObject(ctx, next)
		if errors.Is(err, objectstore.ErrReplaced) {
			replaced[next.key] = true
			if !r.replaced[next.key] { // the next listing finds the new object, so a bounded run makes one more
				found.complete = found.complete && r.out.Streams()
				continue
			}
			r.processed.advance(next.id(), unread, refused)
			err = setAside{errETagDiffers}
		}
		if err == nil {
			continue
		}
		if _, ok := errors.AsType[setAside](err); !ok {
			return false, err
		}
		failed.add(next.key, err)
		if next.was == refused {
			failedAgain++
		} else {
			r.log.Warn("an object cannot be read, and the others go on", "key", next.key, "reason", err)
		}
	}
	r.replaced = replaced
	hasMore := !found.complete && failedAgain < len(found.entries)
	if failed.count > 0 && !hasMore && ctx.Err() == nil {
		return true, &failed
	}
	if len(replaced) > 0 { // their dates are not finished
		return found.complete, ctx.Err()
	}
	if ctx.Err() != nil || !found.complete || !slices.ContainsFunc(r.Prefix, prefix.hasDate) {
		return found.complete, ctx.Err()
	}
	// In whole hours, so that an idle source does not rewrite its checkpoint after each listing.
	return true, r.out.AfterAck(func() { r.processed.finish(r.start, now.Truncate(time.Hour)) })
}

// readAll reads until a listing holds nothing new. A bounded run then waits for the objects whose failure may pass.
func (r *reader) readAll(ctx context.Context) error {
	return r.out.Retry(ctx, func() (err error) {
		for complete := false; !complete && err == nil; {
			complete, err = r.pass(ctx)
		}
		failed, isOfObjects := errors.AsType[*unreadable](err)
		switch {
		case isOfObjects && r.out.Streams():
			r.log.Warn("trying again at the next listing", "reason", err)
			return nil
		case err == nil || isOfObjects && failed.mayPass:
			return err
		}
		return retry.Permanent(err)
	})
}

func (r *reader) readObject(ctx context.Context, next *fetched) error {
	id := next.id()
	r.processed.advance(id, next.was, sent)
	input := node.Input{Name: r.bucket.Address(next.key), Acked: func(upTo codec.Position) { r.processed.acknowledged(id, upTo) }}
	input.Version = fmt.Sprint(input.Name, " ", next.etag, " ", next.modified) // an object may come again with the same content
	input.Format, input.TimeField = r.layout.Format, r.layout.TimeField
	input.From, input.Metadata = r.processed.positionIn(id), r.metadata(next.object())
	current := r.backlog.Load()
	input.Written, input.ReadTo = current.since, &current.readTo
	failures := 0
	err := r.out.Retry(ctx, func() error {
		err := r.decode(ctx, next, &input)
		for _, ofThisObject := range []error{fs.ErrNotExist, objectstore.ErrReplaced, objectstore.ErrArchived} {
			if errors.Is(err, ofThisObject) {
				return retry.Permanent(err)
			}
		}
		failures++
		if r.isOfThisObject(ctx, err, failures) {
			return retry.Permanent(err)
		}
		return err
	})
	outcome := stored
	if input.From.Damaged {
		outcome = damaged
	}
	isGone := errors.Is(err, fs.ErrNotExist) || errors.Is(err, objectstore.ErrReplaced)
	switch {
	case errors.Is(err, objectstore.ErrArchived) && next.was == archived:
		r.processed.advance(id, sent, archived)
		return nil
	case errors.Is(err, objectstore.ErrArchived):
		outcome, err = archived, r.out.Fail(input, err)
	case isGone:
		r.processed.advance(id, sent, unread)
		if err := r.reportGone(input); err != nil {
			return err
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
	case errors.Is(err, objectstore.ErrRefused) && retry.IsPermanent(err):
		r.processed.advance(id, sent, refused)
		return setAside{errors.Unwrap(err)}
	}
	if err != nil {
		return err
	}
	e := next.entry
	return r.out.AfterAck(func() {
		if r.processed.advance(id, sent, outcome) && outcome == stored {
			r.deleter.add(e)
		}
	})
}

// decode sends an object's records from the input's position, and moves that on.
func (r *reader) decode(ctx context.Context, next *fetched, input *node.Input) error {
	if r.layout.NewHeader != nil {
		header := r.layout.NewHeader()
		input.IsHeader, r.out.Enrich = header.Take, header.Enrich
		defer func() { r.out.Enrich = nil }()
	}
	if input.IsHeader != nil && input.From.Offset > 0 {
		if err := r.rereadHeader(ctx, next, input.IsHeader); err != nil {
			return err
		}
	}
	body, object, err := r.open(ctx, next, input.From.Restart)
	if err != nil {
		return err
	}
	defer body.Close() //nolint:errcheck // all that is wanted of it has been read
	input.Reader, input.Metadata = body, r.metadata(object)
	input.From, err = r.out.Decode(ctx, *input)
	return err
}

func (r *reader) rereadHeader(ctx context.Context, next *fetched, take func(codec.Record) bool) error {
	start, _, err := r.open(ctx, next, 0)
	if err != nil {
		return err
	}
	defer start.Close() //nolint:errcheck // it was only read
	return r.out.ReadHeader(start, take)
}

// reportGone reports an object that was listed, and deleted or replaced before it was read to its end.
func (r *reader) reportGone(input node.Input) error {
	switch {
	case input.From.Offset > 0:
		return r.out.Fail(input, errors.New("the object was deleted or replaced before all of it was read"))
	case !r.Delete: // otherwise a listing may show what we have just deleted
		r.out.WarnOfLoss("an object was deleted or replaced between its listing and its download", errors.New(input.Name))
	}
	return nil
}

func (r *reader) open(ctx context.Context, next *fetched, offset int64) (io.ReadCloser, objectstore.Object, error) {
	<-next.ready
	if next.content != nil && offset <= int64(len(next.content)) {
		return io.NopCloser(bytes.NewReader(next.content[offset:])), next.described, nil
	}
	return r.bucket.Stream(ctx, next.object(), offset)
}

func (r *reader) metadata(object objectstore.Object) *event.Value {
	a := r.arena
	a.Recycle()
	metadata, own := a.NewObject(), a.NewObject()
	metadata.Put("s3", own)
	own.Put("key", a.NewString(object.Key))
	if !r.IncludeMetadata {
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
