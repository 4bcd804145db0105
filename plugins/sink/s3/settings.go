package s3

import (
	"errors"
	"time"

	"github.com/numastash/numastash/pkg/client/objectstore"
	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/journal"
	"github.com/numastash/numastash/pkg/node"
)

// The two sinks differ in their default prefix.
type (
	amazonSettings struct {
		Bucket string         `required:"true" desc:"The bucket."`
		Prefix event.Template `desc:"The folder of each event's object."`
		settings
	}
	nhnSettings struct {
		Bucket string         `required:"true" desc:"The bucket."`
		Prefix event.Template `default:"/year=%{+YYYY}/month=%{+MM}/day=%{+dd}/hour=%{+HH}" desc:"The folder of each event's object."`
		settings
	}
)

// codecSettings leaves the name Encoding to the option.
type codecSettings = codec.Encoding

type settings struct {
	prefixSettings
	codecSettings
	Encoding string `default:"none" oneof:"none,gzip" desc:"How objects are compressed."`
	rotationSettings
	StorageClass string `oneof:"standard,reduced_redundancy,standard_ia,onezone_ia,intelligent_tiering,glacier_ir,glacier,deep_archive,express_onezone" desc:"The objects' storage class. The default is the server's default."`
	CannedACL    string `oneof:"private,public-read,public-read-write,authenticated-read,aws-exec-read,bucket-owner-read,bucket-owner-full-control" desc:"The objects' access list. Without it none is sent, which means private."`
	objectstore.Encryption
	objectstore.Connection
}

type rotationSettings struct {
	RotationStrategy  string        `default:"size_and_time" oneof:"size_and_time,size,time" desc:"Which of SIZE_FILE and TIME_FILE end an object."`
	SizeFile          int           `default:"5242880" min:"1" desc:"The most bytes in an object, before compression."`
	TimeFile          time.Duration `default:"1" unit:"m" desc:"How long after its first event an object ends."`
	Inactivity        time.Duration `default:"1" unit:"m" desc:"How long after its last event an object ends, under any strategy; 0 for never."`
	JournalMaxBytes   int           `default:"1073741824" min:"1" desc:"How much of a replica's events may wait in the journal."`
	JournalStaleAfter time.Duration `default:"2m" unit:"s" desc:"How long a replica may be silent before another uploads its part of the journal."`
}

var rotationOptions = []string{"ROTATION_STRATEGY", "SIZE_FILE", "TIME_FILE", "INACTIVITY", "JOURNAL_MAX_BYTES", "JOURNAL_STALE_AFTER"}

func (r *rotationSettings) check(setup *node.Setup, isWhole bool) error {
	var errs config.Checks
	if isWhole || setup.State() == nil && setup.InCluster {
		for _, option := range rotationOptions {
			errs.WrongIf(setup.Given(option) && isWhole, option, "has no use with the codec whole, which uploads each event at once")
			errs.WrongIf(setup.Given(option) && !isWhole, option, "needs STATE_URL: without a journal, each object ends with its batch")
		}
		return errors.Join(errs...)
	}
	errs.WrongIf(r.RotationStrategy == "time" && setup.Given("SIZE_FILE"), "SIZE_FILE", "has no use with ROTATION_STRATEGY=time")
	errs.WrongIf(r.RotationStrategy != "time" && setup.Given("SIZE_FILE") && r.SizeFile > r.JournalMaxBytes, "SIZE_FILE", "is more than the journal holds: raise JOURNAL_MAX_BYTES")
	errs.WrongIf(r.RotationStrategy == "size" && setup.Given("TIME_FILE"), "TIME_FILE", "has no use with ROTATION_STRATEGY=size")
	errs.WrongIf(r.TimeFile == 0, "TIME_FILE", "must be more than 0; ROTATION_STRATEGY=size turns it off")
	errs.WrongIf(r.JournalStaleAfter < 100*time.Millisecond, "JOURNAL_STALE_AFTER", "must be at least 100ms")
	return errors.Join(errs...)
}

func (r *rotationSettings) rotation(headerBytes int) journal.Rotation {
	rotation := journal.Rotation{Idle: r.Inactivity}
	if r.RotationStrategy != "time" {
		rotation.Bytes = max(r.SizeFile-headerBytes, 1)
	}
	if r.RotationStrategy != "size" {
		rotation.Age = r.TimeFile
	}
	return rotation
}
