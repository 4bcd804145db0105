package rocketmq

import "github.com/numastash/numastash/pkg/lang/logstash"

var fromLogstash = []logstash.Import{{Destination: "topic"}}
