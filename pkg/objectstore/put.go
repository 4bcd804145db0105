package objectstore

import (
	"bytes"
	"context"
	"errors"
	"io/fs"

	"github.com/minio/minio-go/v7"
)

// PutOptions say how an object is stored.
type PutOptions struct {
	ContentType, StorageClass, ACL string
	// IfAbsent makes a key that is taken an error, [fs.ErrExist].
	IfAbsent bool
}

func (b *Bucket) putOptions(o PutOptions) minio.PutObjectOptions {
	options := minio.PutObjectOptions{
		ContentType: o.ContentType, StorageClass: o.StorageClass,
		SendContentMd5: true, DisableMultipart: true, DisableContentSha256: b.extra.unsignedPayload,
	}
	if o.ACL != "" {
		options.UserMetadata = map[string]string{"x-amz-acl": o.ACL}
	}
	return options
}

// Put stores an object in one request.
func (b *Bucket) Put(ctx context.Context, key string, data []byte, o PutOptions) error {
	options := b.putOptions(o)
	if o.IfAbsent {
		options.SetMatchETagExcept("*")
	}
	_, err := b.core.Client.PutObject(ctx, b.name, key, bytes.NewReader(data), int64(len(data)), options)
	if err = b.explain(err); errors.Is(err, ErrReplaced) {
		return fs.ErrExist
	}
	return err
}
