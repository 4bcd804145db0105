package stdin

import "github.com/numastash/numastash/pkg/lang/logstash"

var fromLogstash = []logstash.Import{{
	Codec:  "line",
	Fields: []logstash.Field{{Name: "[host]", ECSName: "[host][hostname]", Value: logstash.PodName}},
}}
