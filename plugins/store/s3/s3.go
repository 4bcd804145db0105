// Package s3 is the state store in a bucket.
package s3

import (
	"context"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/numastash/numastash/pkg/client/objectstore"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/state"
)

// Store is the definition.
var Store = node.DefineStore(node.Info{Name: "s3", Summary: "Keeps checkpoints and journals in a bucket."}, build)

type settings struct {
	objectstore.Connection
	objectstore.Encryption
}

func build(s settings, setup *node.Setup) (state.Opener, error) {
	return func(address *url.URL, folder string) (state.Store, error) {
		if !objectstore.IsBucketName(address.Host) {
			return nil, state.ErrURL
		}
		bucket, err := s.Open(address.Host, setup.Variables())
		if err == nil {
			err = bucket.Encrypt(s.Encryption)
		}
		if err != nil {
			return nil, err
		}
		return &objects{bucket: bucket, prefix: strings.TrimPrefix(path.Join(address.Path, folder), "/")}, nil
	}, nil
}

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

func (o *objects) List(ctx context.Context, folder string) (entries []state.Entry, err error) {
	err = o.bucket.List(ctx, o.key(folder)+"/", func(object objectstore.Object) {
		entries = append(entries, state.Entry{Name: strings.TrimPrefix(object.Key, o.prefix+"/"), Size: object.Size, Modified: object.Modified})
	})
	return entries, err
}

func (o *objects) Delete(ctx context.Context, name string) error {
	return o.bucket.Delete(ctx, objectstore.Object{Key: o.key(name)})
}
