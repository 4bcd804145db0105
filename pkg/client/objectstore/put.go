package objectstore

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/encrypt"

	"github.com/numastash/numastash/pkg/config"
)

// PutOptions say how an object is stored.
type PutOptions struct {
	ContentType, StorageClass, ACL string
	// IfAbsent makes a key that is taken an error, [fs.ErrExist].
	IfAbsent bool
	// ExpectedBytes is about how large an [Upload] will be. It matters from 40 GiB on.
	ExpectedBytes int
}

func (b *Bucket) putOptions(o PutOptions) minio.PutObjectOptions {
	options := minio.PutObjectOptions{
		ContentType: o.ContentType, StorageClass: o.StorageClass, ServerSideEncryption: b.encryption,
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

// ProbeWrite checks that a key could be written, and leaves nothing. It needs no right to read or list.
func (b *Bucket) ProbeWrite(ctx context.Context, key string, o PutOptions) error {
	upload := b.NewUpload(ctx, key, o)
	defer upload.Abort()
	return upload.start()
}

// Upload streams an object to a key that is never used again. Nothing shows there before [Upload.Commit].
// It holds one part in memory, and an object of one part takes one request.
type Upload struct {
	ctx     context.Context
	bucket  *Bucket
	key     string
	options PutOptions

	id    string // once there is more than one part
	parts []minio.CompletePart
	held  []byte
}

// NewUpload returns an upload, which must end with [Upload.Abort] unless it is committed.
func (b *Bucket) NewUpload(ctx context.Context, key string, o PutOptions) *Upload {
	return &Upload{ctx: ctx, bucket: b, key: key, options: o}
}

// partBytes is the same for all parts, as Cloudflare's R2 demands. Of the 10,000 that an object may have, half are spare.
func (u *Upload) partBytes() int {
	return max(8<<20, u.options.ExpectedBytes/5000)
}

func (u *Upload) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if len(u.held) == u.partBytes() {
			if err := u.sendPart(); err != nil {
				return len(data) - len(rest), err
			}
		}
		n := min(len(rest), u.partBytes()-len(u.held))
		u.held, rest = append(u.held, rest[:n]...), rest[n:]
	}
	return len(data), nil
}

func (u *Upload) start() (err error) {
	if u.id == "" {
		u.id, err = u.bucket.core.NewMultipartUpload(u.ctx, u.bucket.name, u.key, u.bucket.putOptions(u.options))
	}
	return u.bucket.explain(err)
}

func (u *Upload) sendPart() error {
	if err := u.start(); err != nil {
		return err
	}
	b, sum := u.bucket, md5.Sum(u.held)
	// The part is signed whole. Not every server reads the chunks in which minio-go would sign it.
	options := minio.PutObjectPartOptions{Md5Base64: base64.StdEncoding.EncodeToString(sum[:]), DisableContentSha256: true}
	if !b.extra.unsignedPayload {
		options.Sha256Hex = fmt.Sprintf("%x", sha256.Sum256(u.held))
	}
	part, err := b.core.PutObjectPart(u.ctx, b.name, u.key, u.id, len(u.parts)+1, bytes.NewReader(u.held), int64(len(u.held)), options)
	if err != nil {
		return b.explain(err)
	}
	u.parts, u.held = append(u.parts, minio.CompletePart{PartNumber: part.PartNumber, ETag: part.ETag}), u.held[:0]
	return nil
}

// Commit makes the object appear. After an error it may have appeared all the same.
func (u *Upload) Commit() error {
	b := u.bucket
	if u.id == "" {
		// Not every server knows the condition, and only retry_limit makes a request come twice.
		u.options.IfAbsent = b.extra.retryLimit > 0
		if err := b.Put(u.ctx, u.key, u.held, u.options); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return nil // it met its own first attempt
	}
	if err := u.sendPart(); err != nil {
		return err
	}
	if _, err := b.core.CompleteMultipartUpload(u.ctx, b.name, u.key, u.id, u.parts, minio.PutObjectOptions{}); err != nil {
		return b.explain(err)
	}
	u.id = ""
	return nil
}

// Abort frees the parts of an upload that was not committed, if the server answers soon.
func (u *Upload) Abort() {
	if u.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), 2*time.Second)
	defer cancel()
	_ = u.bucket.core.AbortMultipartUpload(ctx, u.bucket.name, u.key, u.id) // no reader sees them either way
}

// Encryption is the settings of those who write to a bucket.
type Encryption struct {
	ServerSideEncryption          bool   `default:"false" desc:"Whether each upload asks the server to encrypt it. Without it, the bucket's default holds."`
	ServerSideEncryptionAlgorithm string `oneof:"aes256,aws:kms" desc:"Whose key encrypts it: the server's (aes256), or one of KMS. The default is aws:kms with SSEKMS_KEY_ID, and else aes256."`
	SsekmsKeyID                   string `desc:"The KMS key. The default is the account's default key."`
}

// Encrypt has all that is written to the bucket encrypted as the settings say. It must come before any use.
func (b *Bucket) Encrypt(e Encryption) (err error) {
	algorithm := strings.ToLower(e.ServerSideEncryptionAlgorithm)
	switch {
	case !e.ServerSideEncryption && cmp.Or(algorithm, e.SsekmsKeyID) != "":
		return config.Wrongf("SERVER_SIDE_ENCRYPTION", "must be true, since an algorithm or a key is set")
	case !e.ServerSideEncryption:
	case algorithm == "aes256" && e.SsekmsKeyID != "":
		return config.Wrongf("SSEKMS_KEY_ID", "has no use with the algorithm aes256")
	case algorithm == "aws:kms" || e.SsekmsKeyID != "":
		b.encryption, err = encrypt.NewSSEKMS(e.SsekmsKeyID, nil)
	default:
		b.encryption = encrypt.NewSSE()
	}
	return err
}
