package state

import (
	"context"
	"io"
	"path"
	"strings"

	"github.com/numastash/numastash/pkg/client/objectstore"
)

// objects is a store in a bucket.
type objects struct {
	bucket *objectstore.Bucket
	prefix string
}

func (o *objects) key(name string) string {
	return path.Join(o.prefix, name)
}

func (o *objects) Address(name string) string {
	return o.bucket.Address(o.key(name))
}

func (o *objects) Put(ctx context.Context, name string, data []byte) error {
	return o.bucket.Put(ctx, o.key(name), data, objectstore.PutOptions{})
}

func (o *objects) Read(ctx context.Context, name string, offset, length int64) ([]byte, error) {
	if length == 0 {
		return []byte{}, nil
	}
	body, _, err := o.bucket.Get(ctx, objectstore.Object{Key: o.key(name)}, offset, length)
	if err != nil {
		return nil, err
	}
	defer body.Close() //nolint:errcheck // it was only read
	return io.ReadAll(body)
}

func (o *objects) List(ctx context.Context, folder string) (entries []Entry, err error) {
	err = o.bucket.List(ctx, o.key(folder)+"/", func(object objectstore.Object) {
		entries = append(entries, Entry{Name: strings.TrimPrefix(object.Key, o.prefix+"/"), Size: object.Size, Modified: object.Modified})
	})
	return entries, err
}

func (o *objects) Delete(ctx context.Context, name string) error {
	return o.bucket.Delete(ctx, objectstore.Object{Key: o.key(name)})
}
