package jdbc

import "github.com/numastash/numastash/pkg/lang/logstash"

var fromLogstash = []logstash.Import{{Instead: "numastash's jdbc sink takes a TABLE, or a STATEMENT with named parameters"}}
