// Package s3 holds the sinks that upload objects to Amazon S3, to NHN Cloud's Object Storage, and to their likes.
package s3

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/numastash/numastash/pkg/client/objectstore"
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/journal"
	"github.com/numastash/numastash/pkg/lang/logstash"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/state"
)

// Node is the definition of the s3 sink.
var Node = node.DefineSink(node.Info{
	Name:     "s3",
	Summary:  "Uploads events to an S3 bucket, as objects of a given size and age.",
	Logstash: []logstash.Import{{Codec: "line", Destination: "prefix", Rewrite: fromLogstash}},
}, build)

// ObjectStorage is the definition of the object-storage sink.
var ObjectStorage = node.DefineSink(node.Info{
	Name:     "object-storage",
	Summary:  "Uploads events to NHN Cloud's Object Storage, as objects of a given size and age.",
	Logstash: []logstash.Import{{Destination: "prefix"}},
}, func(s nhnSettings, setup *node.Setup) (node.Sink, error) {
	regionErr := s.UseNHN()
	built, err := build(amazonSettings(s), setup)
	return built, errors.Join(regionErr, err)
})

type sink struct {
	encoder  *codec.Encoder
	format   format
	prefixer *prefixer
	uploader *uploader
	options  journal.Options
	advice   string // for the log, at the start

	journal *journal.Journal // from Start on, if there is a store
	// isProven says that the bucket has shown it would take an object.
	isProven bool
	encoded  []byte
}

func build(s amazonSettings, setup *node.Setup) (node.Sink, error) {
	bucket, bucketErr := s.Open(s.Bucket, setup.Variables())
	if bucketErr == nil {
		bucketErr = bucket.Encrypt(s.Encryption)
	}
	encoder, codecErr := setup.Encoder(s.codecSettings, codec.ToFiles)
	layout := cmp.Or(encoder, &codec.Encoder{}).Layout
	var store state.Store
	if bucketErr == nil && !layout.Whole {
		store = setup.StateFor(bucket.String())
	}
	prefixer, prefixErr := s.newPrefixer(s.Prefix, setup)
	if s.Encoding == "gzip" && layout.Container != nil {
		codecErr = errors.Join(codecErr, config.Wrongf("ENCODING", "no reader opens a gzipped %s file: use the codec's own compression, such as PARQUET_COMPRESSION", layout.Extension))
	}
	if err := errors.Join(bucketErr, codecErr, prefixErr, s.check(setup, layout.Whole)); err != nil {
		return nil, err
	}
	built := &sink{
		encoder: encoder, format: format{Layout: encoder.Layout, Gzip: s.Encoding == "gzip"}, prefixer: prefixer,
		uploader: &uploader{catalog: setup.Catalog, bucket: bucket, options: objectstore.PutOptions{StorageClass: strings.ToUpper(s.StorageClass), ACL: s.CannedACL}},
	}
	stored, err := built.format.store(strings.ToLower(s.Codec))
	built.options = journal.Options{
		Store: store, Replica: setup.Place.Replica, Format: stored, Rotation: s.rotation(len(encoder.Layout.Header)),
		MaxBytes: s.JournalMaxBytes, StaleAfter: s.JournalStaleAfter, Upload: built.uploader.fromJournal, Log: setup.Log, CountRetry: setup.CountRetry,
	}
	if !setup.InCluster && built.options.Store == nil && !encoder.Layout.Whole {
		built.advice = "there is no journal, so each object ends with its batch; for objects of the configured size and time, use run --state DIR or set STATE_URL"
	}
	return built, err
}

var _ node.Starter = (*sink)(nil)

func (s *sink) Connect(ctx context.Context) error {
	return s.uploader.probe(ctx, s.prefixer.fixed)
}

func (s *sink) Start(context.Context) error {
	if s.options.Store != nil {
		s.journal = journal.Open(s.options)
	} else if s.advice != "" {
		s.options.Log.Warn(s.advice)
	}
	return nil
}

func (s *sink) Write(ctx context.Context, delivery *node.Delivery) error {
	var batch journal.Batch
	for i, e := range delivery.Events {
		prefix, err := s.prefixer.of(e)
		if err == nil {
			s.encoded, err = s.encoder.Append(s.encoded[:0], e)
		}
		switch {
		case err != nil:
			delivery.Reject(i, err)
		case s.format.Whole:
			batch.Groups = append(batch.Groups, &journal.Group{Prefix: prefix, Events: []int{i}, Data: bytes.Clone(s.encoded)})
		default:
			batch.Add(prefix, i, s.encoded)
		}
	}
	if s.journal == nil {
		s.uploadNow(ctx, &batch, delivery)
		return nil
	}
	// The journal would hide wrong settings until it is full.
	if !s.isProven && len(batch.Groups) > 0 {
		if err := s.uploader.probe(ctx, batch.Groups[0].Prefix); err != nil {
			return err
		}
		s.isProven = true
	}
	return s.journal.Write(ctx, &batch)
}

var _ node.Previewer = (*sink)(nil)

func (s *sink) Preview(e *event.Event) (node.Preview, error) {
	prefix, err := s.prefixer.of(e)
	if err != nil {
		return nil, err
	}
	text, err := s.encoder.Append(nil, e)
	return node.Preview{"prefix": prefix, node.Text: string(text)}, err
}

// uploadNow makes an object of each prefix's events. After one failure, the rest wait for the next attempt.
func (s *sink) uploadNow(ctx context.Context, batch *journal.Batch, delivery *node.Delivery) {
	var err error
	for _, group := range batch.Groups {
		if err == nil {
			var doubtful string
			doubtful, err = s.uploader.upload(ctx, group.Prefix, s.format, len(group.Data), func(take func([]byte) error) error { return take(group.Data) })
			if arrived, _ := s.uploader.hasArrived(ctx, doubtful); arrived { // if in doubt, the events come again
				err = nil
			}
		}
		if err != nil {
			for _, i := range group.Events {
				delivery.Retry(i, err)
			}
		}
	}
}

func (s *sink) Close() error {
	if s.journal == nil {
		return nil
	}
	return s.journal.Close()
}

func fromLogstash(d *logstash.Draft) {
	objectstore.FromLogstash(d)
	d.Note("prefix is a folder, and objects are named part-<uuid>-<n>")
	d.Ignore("the journal under STATE_URL does this", "temporary_directory", "restore", "upload_queue_size", "upload_workers_count")
	d.Ignore("validate --connect tries the bucket", "validate_credentials_on_root_bucket")
	switch d.Text("rotation_strategy") {
	case "size":
		d.Ignore("objects end by size alone", "time_file")
	case "time":
		d.Ignore("objects end by time alone", "size_file")
		fallthrough
	default:
		d.Default("time_file", "15")
	}
	d.Default("inactivity", "0")
}
