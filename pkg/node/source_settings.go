package node

import (
	"cmp"
	"time"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
)

type sourceSettings struct {
	Codec        string                      `desc:"The [decoder](README.md#decoders) that makes events of an input. Its options take this node's prefix. Each source has its own default."`
	Charset      codec.Charset               `default:"UTF-8" desc:"The input's character set. A byte order mark overrides it."`
	Mode         string                      `oneof:"batch,streaming" desc:"With batch, the source reads what is there and ends. With streaming, it waits for more. Each source has its own default."`
	Shards       int                         `default:"1" min:"1" desc:"How many replicas share the files, objects or topics. Each has its own checkpoint, and any further replica does nothing."`
	GiveUpAfter  time.Duration               `default:"1m" desc:"How long a source in batch mode waits for an upstream that is down. In streaming mode it waits without end."`
	KeepOriginal bool                        `desc:"Whether [event][original] gets the text that the codec has read. Under ECS that is the default of api, file, generator, http, kafka, s3, stdin, tcp and udp."`
	Type         string                      `desc:"A value for the field type, in events that have none."`
	Tags         config.List[event.Template] `desc:"Tags to add. The next filter passes them on as Numaflow tags."`
	AddField     NewFields                   `desc:"Fields to add. Their templates can read @metadata."`
	ID           string                      `desc:"The name in metrics, logs and failure reasons."`
}

// complete fills in the defaults that depend on the source.
func (s *sourceSettings) complete(d *Definition, source Source, traits *Traits) error {
	s.Codec = cmp.Or(s.Codec, d.Codec)
	if s.Mode == "" && (d.Batch || traits.Bounded) {
		s.Mode = "batch"
	}
	_, isResumable := source.(Resumable)
	switch {
	case d.Listens && s.Mode == "batch":
		return config.Wrongf("MODE", "a listener has no end, so it cannot be a batch, or run with --once")
	case s.Shards == 1 || source == nil:
		return nil
	case traits.CheckShards != nil:
		return config.Wrong("SHARDS", traits.CheckShards())
	case !isResumable:
		return config.Wrongf("SHARDS", "this source does not split its work into shards")
	default:
		return nil
	}
}
