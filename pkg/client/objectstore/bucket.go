package objectstore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

// Object is what a bucket says of an object. A listing gives only the first four.
type Object struct {
	Key      string
	ETag     string // without quotes
	Size     int64
	Modified time.Time

	ContentType, Encryption string
	Metadata                map[string]string
}

func objectOf(info *minio.ObjectInfo) Object {
	return Object{
		Key: info.Key, ETag: strings.Trim(info.ETag, `"`), Size: info.Size, Modified: info.LastModified,
		ContentType: info.ContentType, Metadata: info.UserMetadata,
		Encryption: info.Metadata.Get("X-Amz-Server-Side-Encryption"),
	}
}

// Address says where a key is, for messages.
func (b *Bucket) Address(key string) string {
	return "s3://" + b.name + "/" + key
}

// String is the server's host and the bucket's name.
func (b *Bucket) String() string {
	return b.core.EndpointURL().Host + "/" + b.name
}

// List visits every object whose key starts with the prefix. Unless it returns an error, none was left out.
func (b *Bucket) List(ctx context.Context, prefix string, visit func(Object)) error {
	for info := range b.core.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if info.Err != nil {
			return b.explain(info.Err)
		}
		visit(objectOf(&info))
	}
	return ctx.Err() // a cancelled listing just ends
}

// Probe checks that the prefix can be listed.
func (b *Bucket) Probe(ctx context.Context, prefix string) error {
	for info := range b.core.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix, MaxKeys: 1}) {
		return b.explain(info.Err)
	}
	return ctx.Err()
}

// Stat describes the object that a key holds now.
func (b *Bucket) Stat(ctx context.Context, key string) (Object, error) {
	info, err := b.core.StatObject(ctx, b.name, key, minio.StatObjectOptions{})
	return objectOf(&info), b.explain(err)
}

// Get opens so many bytes from an offset, or with a negative length all the rest. If the object
// has an ETag, the key must still hold that one. The body gives io.EOF only at its true end.
func (b *Bucket) Get(ctx context.Context, object Object, offset, length int64) (io.ReadCloser, Object, error) {
	var options minio.GetObjectOptions
	if object.ETag != "" {
		options.Set("If-Match", `"`+object.ETag+`"`)
	}
	if length > 0 {
		options.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+length-1))
	} else if offset > 0 {
		options.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	body, info, header, err := b.core.GetObject(ctx, b.name, object.Key, options)
	if minio.ToErrorResponse(err).Code == "InvalidRange" {
		if object.Size == 0 || offset == object.Size { // the offset is the end
			return io.NopCloser(bytes.NewReader(nil)), object, nil
		}
		// A server that inflates the object sends more than it stores.
		body, info, header, err = b.core.GetObject(ctx, b.name, object.Key, minio.GetObjectOptions{})
	}
	if err != nil {
		return nil, object, b.explain(err)
	}
	got := objectOf(&info)
	checked := &checkedBody{ReadCloser: body, bucket: b, left: got.Size}
	sentRange := header.Get("Content-Range")
	isTranscoded := strings.HasPrefix(got.ETag, weakPrefix)
	if got.Size < 0 && length < 0 && object.Size > 0 && !isTranscoded {
		checked.left = object.Size
		if sentRange != "" {
			checked.left -= offset
		}
	}
	// Not every server obeys those headers.
	switch {
	case object.ETag != "" && !sameETag(got.ETag, object.ETag):
		err = ErrReplaced
	case offset == 0 || strings.HasPrefix(sentRange, fmt.Sprintf("bytes %d-", offset)):
	case sentRange == "" && length < 0:
		_, err = io.CopyN(io.Discard, checked, offset)
	default:
		err = refused{fmt.Errorf("%s: the server does not send the range that was asked for", b.endpoint)}
	}
	if errors.Is(err, io.EOF) {
		err = refused{fmt.Errorf("%s: the object is shorter than what was read of it before", b.endpoint)}
	}
	if err != nil {
		_ = body.Close() // nothing of it is wanted
		return nil, got, err
	}
	got.ETag, got.Size = cmp.Or(object.ETag, got.ETag), cmp.Or(object.Size, got.Size)
	return checked, got, nil
}

// weakPrefix marks the ETag of an object that the server has transcoded, as by inflating it.
const weakPrefix = `W/"`

func sameETag(a, b string) bool {
	return strings.EqualFold(strings.TrimPrefix(a, weakPrefix), strings.TrimPrefix(b, weakPrefix))
}

type checkedBody struct {
	io.ReadCloser
	bucket *Bucket
	left   int64
}

var errCutShort = errors.New("the reply was cut short")

func (c *checkedBody) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.left -= int64(n)
	switch {
	case err == io.EOF && c.left <= 0:
		return n, io.EOF
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		err = errCutShort
	}
	return n, c.bucket.explain(err)
}

// Delete removes a key. If the object has an ETag, the key must still hold that one. Not every server heeds
// that condition, so it is also checked just before. No version is named: that would uncover the one before.
func (b *Bucket) Delete(ctx context.Context, object Object) error {
	conditional := ctx
	if object.ETag != "" {
		current, err := b.Stat(ctx, object.Key)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case !sameETag(current.ETag, object.ETag):
			return ErrReplaced
		}
		conditional = context.WithValue(ctx, ifMatch{}, `"`+object.ETag+`"`)
	}
	err := b.core.RemoveObject(conditional, b.name, object.Key, minio.RemoveObjectOptions{})
	if object.ETag != "" && minio.ToErrorResponse(err).StatusCode == http.StatusNotImplemented {
		err = b.core.RemoveObject(ctx, b.name, object.Key, minio.RemoveObjectOptions{})
	}
	err = b.explain(err)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
