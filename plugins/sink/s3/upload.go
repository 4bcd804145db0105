package s3

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/gzip"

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

// format says how events become an object. Each segment holds it, so it is part of their stored format.
type format struct {
	codec.Layout
	Gzip bool `json:"gzip,omitempty"`
}

// store gives the container one more field, which is named for its codec.
func (f *format) store(codecName string) ([]byte, error) {
	stored, err := json.Marshal(f)
	if err != nil || f.Container == nil {
		return stored, err
	}
	container, err := json.Marshal(f.Container)
	return fmt.Appendf(stored[:len(stored)-len("}")], ",%q:%s}", codecName, container), err
}

// loadFormat also reads what a process with another codec has stored.
func loadFormat(stored []byte, catalog node.Catalog) (f format, err error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(stored, &fields); err != nil {
		return f, err
	}
	for name, container := range fields {
		if container[0] != '{' { // the other fields are no objects
			continue
		}
		encoder, err := catalog.Find(node.KindEncoder, name)
		if err != nil || encoder.NewContainer == nil {
			return f, fmt.Errorf("the journal holds events for the codec %s, which this binary lacks", name)
		}
		f.Container = encoder.NewContainer()
		if err := json.Unmarshal(container, f.Container); err != nil {
			return f, err
		}
	}
	return f, json.Unmarshal(stored, &f)
}

func (f *format) write(to io.Writer, read events) (isEmpty bool, err error) {
	var compressor *gzip.Writer
	if f.Gzip {
		compressor = gzip.NewWriter(to)
		to = compressor
	}
	file, err := f.NewWriter(to)
	if err != nil {
		return false, err
	}
	isEmpty = true
	err = read(func(events []byte) error {
		_, err := file.Write(events)
		isEmpty = isEmpty && len(events) == 0
		return err
	})
	if err == nil {
		err = file.Close()
	}
	if err == nil && compressor != nil {
		err = compressor.Close()
	}
	return isEmpty, err
}
