package cipher

import "github.com/numastash/numastash/pkg/lang/logstash"

var fromLogstash = []logstash.Import{{Instead: "numastash's cipher filter takes its key in base64, and has two algorithms; set it up by hand"}}
