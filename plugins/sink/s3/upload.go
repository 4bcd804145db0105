package s3

import (
	"context"
	"errors"
	"io/fs"

	"github.com/numastash/numastash/pkg/client/objectstore"
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/kit/journal"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/retry"
)

// uploader gives each attempt a new key, so none is ever written twice.
type uploader struct {
	bucket  *objectstore.Bucket
	options objectstore.PutOptions
	names   codec.Names
	catalog node.Catalog
}

// events hands whole events to take.
type events func(take func([]byte) error) error

func (u *uploader) probe(ctx context.Context, prefix string) error {
	return u.bucket.ProbeWrite(ctx, prefix+"part-probe", u.options)
}

func (u *uploader) fromJournal(ctx context.Context, object *journal.Object) error {
	if arrived, err := u.hasArrived(ctx, object.Attempt); arrived || err != nil {
		return err
	}
	f, err := loadFormat(object.Format, u.catalog)
	if err == nil {
		object.Attempt, err = u.upload(ctx, object.Prefix, f, object.Bytes(), func(take func([]byte) error) error { return object.Read(ctx, take) })
	}
	return err
}

// hasArrived tells a lost reply from a lost request. Without the right to look, the events may be stored twice.
func (u *uploader) hasArrived(ctx context.Context, key string) (bool, error) {
	if key == "" {
		return false, nil
	}
	_, err := u.bucket.Stat(ctx, key)
	if errors.Is(err, fs.ErrNotExist) || retry.IsMisconfigured(err) {
		return false, nil
	}
	return err == nil, err
}

// upload makes no object of no events. With an error, it returns the key if the object may be there all the same.
func (u *uploader) upload(ctx context.Context, prefix string, f format, size int, read events) (doubtful string, err error) {
	options, extension := u.options, f.Extension
	options.ExpectedBytes = size
	options.ContentType = f.ContentType
	if f.Gzip {
		options.ContentType, extension = "application/gzip", extension+".gz"
	}
	key := u.names.Next(prefix+"part", extension)
	object := u.bucket.NewUpload(ctx, key, options)
	defer object.Abort()
	if isEmpty, err := f.write(object, read); isEmpty || err != nil {
		return "", err
	}
	if err := object.Commit(); err != nil {
		return key, err
	}
	return "", nil
}
