package csv

import "github.com/numastash/numastash/pkg/lang/logstash"

var (
	decoderFromLogstash = []logstash.Import{{Instead: "give the source CODEC=csv, which reads each file's header"}}
	encoderFromLogstash = []logstash.Import{{Instead: "use the csv output"}}
)
