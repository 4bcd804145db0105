package line

import "github.com/numastash/numastash/pkg/lang/logstash"

var (
	decoderFromLogstash = []logstash.Import{{Name: "gzip_lines", Instead: "use line, since gzip is recognised"}}
	encoderFromLogstash = []logstash.Import{{Rewrite: (*logstash.Draft).WriteText}}
)
