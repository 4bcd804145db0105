// Package plugins holds the one list of built-in nodes, codecs and stores.
package plugins

import (
	"github.com/numastash/numastash/pkg/node"
	codecs "github.com/numastash/numastash/plugins/codec"
	"github.com/numastash/numastash/plugins/filter/alter"
	bytesfilter "github.com/numastash/numastash/plugins/filter/bytes"
	"github.com/numastash/numastash/plugins/filter/cef"
	"github.com/numastash/numastash/plugins/filter/chain"
	"github.com/numastash/numastash/plugins/filter/cidr"
	"github.com/numastash/numastash/plugins/filter/cipher"
	"github.com/numastash/numastash/plugins/filter/clone"
	"github.com/numastash/numastash/plugins/filter/coerce"
	convertfilter "github.com/numastash/numastash/plugins/filter/convert"
	copyfilter "github.com/numastash/numastash/plugins/filter/copy"
	csvfilter "github.com/numastash/numastash/plugins/filter/csv"
	"github.com/numastash/numastash/plugins/filter/date"
	"github.com/numastash/numastash/plugins/filter/dedot"
	"github.com/numastash/numastash/plugins/filter/dedupe"
	"github.com/numastash/numastash/plugins/filter/dissect"
	"github.com/numastash/numastash/plugins/filter/dns"
	"github.com/numastash/numastash/plugins/filter/drop"
	fillfilter "github.com/numastash/numastash/plugins/filter/fill"
	"github.com/numastash/numastash/plugins/filter/fingerprint"
	"github.com/numastash/numastash/plugins/filter/geoip"
	"github.com/numastash/numastash/plugins/filter/grok"
	iffilter "github.com/numastash/numastash/plugins/filter/if"
	"github.com/numastash/numastash/plugins/filter/java"
	"github.com/numastash/numastash/plugins/filter/javascript"
	"github.com/numastash/numastash/plugins/filter/jolt"
	"github.com/numastash/numastash/plugins/filter/jq"
	"github.com/numastash/numastash/plugins/filter/json"
	"github.com/numastash/numastash/plugins/filter/jsonencode"
	"github.com/numastash/numastash/plugins/filter/key"
	"github.com/numastash/numastash/plugins/filter/kv"
	"github.com/numastash/numastash/plugins/filter/late"
	"github.com/numastash/numastash/plugins/filter/mask"
	"github.com/numastash/numastash/plugins/filter/metrics"
	"github.com/numastash/numastash/plugins/filter/model"
	"github.com/numastash/numastash/plugins/filter/mutate"
	opensearchfilter "github.com/numastash/numastash/plugins/filter/opensearch"
	"github.com/numastash/numastash/plugins/filter/prune"
	"github.com/numastash/numastash/plugins/filter/python"
	"github.com/numastash/numastash/plugins/filter/quality"
	rangefilter "github.com/numastash/numastash/plugins/filter/range"
	"github.com/numastash/numastash/plugins/filter/rename"
	"github.com/numastash/numastash/plugins/filter/route"
	"github.com/numastash/numastash/plugins/filter/ruby"
	"github.com/numastash/numastash/plugins/filter/sample"
	selectfilter "github.com/numastash/numastash/plugins/filter/select"
	"github.com/numastash/numastash/plugins/filter/split"
	"github.com/numastash/numastash/plugins/filter/splitter"
	sqlfilter "github.com/numastash/numastash/plugins/filter/sql"
	"github.com/numastash/numastash/plugins/filter/stopwords"
	"github.com/numastash/numastash/plugins/filter/strip"
	syslogfilter "github.com/numastash/numastash/plugins/filter/syslog"
	"github.com/numastash/numastash/plugins/filter/syslogpri"
	"github.com/numastash/numastash/plugins/filter/throttle"
	"github.com/numastash/numastash/plugins/filter/tld"
	"github.com/numastash/numastash/plugins/filter/tokenize"
	"github.com/numastash/numastash/plugins/filter/translate"
	"github.com/numastash/numastash/plugins/filter/truncate"
	urlfilter "github.com/numastash/numastash/plugins/filter/url"
	"github.com/numastash/numastash/plugins/filter/urldecode"
	"github.com/numastash/numastash/plugins/filter/useragent"
	"github.com/numastash/numastash/plugins/filter/uuid"
	"github.com/numastash/numastash/plugins/filter/variables"
	xmlfilter "github.com/numastash/numastash/plugins/filter/xml"
	"github.com/numastash/numastash/plugins/reduce/aggregate"
	"github.com/numastash/numastash/plugins/reduce/combine"
	"github.com/numastash/numastash/plugins/reduce/complete"
	fillreducer "github.com/numastash/numastash/plugins/reduce/fill"
	javascriptreducer "github.com/numastash/numastash/plugins/reduce/javascript"
	"github.com/numastash/numastash/plugins/reduce/join"
	"github.com/numastash/numastash/plugins/reduce/merge"
	"github.com/numastash/numastash/plugins/reduce/parquet"
	"github.com/numastash/numastash/plugins/reduce/sort"
	"github.com/numastash/numastash/plugins/reduce/transpose"
	apisink "github.com/numastash/numastash/plugins/sink/api"
	"github.com/numastash/numastash/plugins/sink/clickhouse"
	filesink "github.com/numastash/numastash/plugins/sink/file"
	"github.com/numastash/numastash/plugins/sink/hbase"
	jdbcsink "github.com/numastash/numastash/plugins/sink/jdbc"
	kafkasink "github.com/numastash/numastash/plugins/sink/kafka"
	mqttsink "github.com/numastash/numastash/plugins/sink/mqtt"
	opensearchsink "github.com/numastash/numastash/plugins/sink/opensearch"
	otlpsink "github.com/numastash/numastash/plugins/sink/otlp"
	rocketmqsink "github.com/numastash/numastash/plugins/sink/rocketmq"
	s3sink "github.com/numastash/numastash/plugins/sink/s3"
	"github.com/numastash/numastash/plugins/sink/stdout"
	supossink "github.com/numastash/numastash/plugins/sink/supos"
	syslogsink "github.com/numastash/numastash/plugins/sink/syslog"
	tcpsink "github.com/numastash/numastash/plugins/sink/tcp"
	"github.com/numastash/numastash/plugins/source/api"
	"github.com/numastash/numastash/plugins/source/beats"
	"github.com/numastash/numastash/plugins/source/cloudtrail"
	filesource "github.com/numastash/numastash/plugins/source/file"
	"github.com/numastash/numastash/plugins/source/gelf"
	"github.com/numastash/numastash/plugins/source/generator"
	"github.com/numastash/numastash/plugins/source/heartbeat"
	httpsource "github.com/numastash/numastash/plugins/source/http"
	"github.com/numastash/numastash/plugins/source/jdbc"
	kafkasource "github.com/numastash/numastash/plugins/source/kafka"
	"github.com/numastash/numastash/plugins/source/logsearch"
	mqttsource "github.com/numastash/numastash/plugins/source/mqtt"
	opensearchsource "github.com/numastash/numastash/plugins/source/opensearch"
	otlpsource "github.com/numastash/numastash/plugins/source/otlp"
	"github.com/numastash/numastash/plugins/source/relp"
	rocketmqsource "github.com/numastash/numastash/plugins/source/rocketmq"
	s3source "github.com/numastash/numastash/plugins/source/s3"
	"github.com/numastash/numastash/plugins/source/stdin"
	supossource "github.com/numastash/numastash/plugins/source/supos"
	syslogsource "github.com/numastash/numastash/plugins/source/syslog"
	tcpsource "github.com/numastash/numastash/plugins/source/tcp"
	"github.com/numastash/numastash/plugins/source/udp"
	s3store "github.com/numastash/numastash/plugins/store/s3"
)

// Catalog returns the built-in nodes, codecs and stores. Append your own to build another binary.
func Catalog() node.Catalog {
	return append(codecs.Catalog(),
		api.Node,
		beats.Node,
		cloudtrail.Node,
		opensearchsource.Elasticsearch,
		filesource.Node,
		gelf.Node,
		generator.Node,
		heartbeat.Node,
		httpsource.Node,
		jdbc.Node,
		kafkasource.Node,
		logsearch.Node,
		mqttsource.Node,
		opensearchsource.Node,
		otlpsource.Node,
		relp.Node,
		rocketmqsource.Node,
		s3source.ObjectStorage,
		s3source.Node,
		stdin.Node,
		supossource.Node,
		syslogsource.Node,
		tcpsource.Node,
		udp.Node,

		alter.Node,
		bytesfilter.Node,
		cef.Node,
		chain.Node,
		cidr.Node,
		cipher.Node,
		clone.Node,
		coerce.Node,
		convertfilter.Node,
		copyfilter.Node,
		csvfilter.Node,
		date.Node,
		dedot.Node,
		dedupe.Node,
		dissect.Node,
		dns.Node,
		drop.Node,
		opensearchfilter.Elasticsearch,
		fillfilter.Node,
		fingerprint.Node,
		geoip.Node,
		grok.Node,
		iffilter.Node,
		java.Node,
		javascript.Node,
		jolt.Node,
		jq.Node,
		json.Node,
		jsonencode.Node,
		key.Node,
		kv.Node,
		late.Node,
		mask.Node,
		metrics.Node,
		model.Node,
		mutate.Node,
		opensearchfilter.Node,
		prune.Node,
		python.Node,
		quality.Node,
		rangefilter.Node,
		rename.Node,
		route.Node,
		ruby.Node,
		sample.Node,
		selectfilter.Node,
		split.Node,
		splitter.Node,
		sqlfilter.Node,
		stopwords.Node,
		strip.Node,
		syslogfilter.Node,
		syslogpri.Node,
		throttle.Node,
		tld.Node,
		tokenize.Node,
		translate.Node,
		truncate.Node,
		urlfilter.Node,
		urldecode.Node,
		useragent.Node,
		uuid.Node,
		variables.Node,
		xmlfilter.Node,

		aggregate.Node,
		combine.Node,
		complete.Node,
		fillreducer.Node,
		javascriptreducer.Node,
		join.Node,
		merge.Node,
		parquet.Node,
		sort.Node,
		transpose.Node,

		apisink.Node,
		clickhouse.Node,
		opensearchsink.Elasticsearch,
		filesink.Node,
		hbase.Node,
		jdbcsink.Node,
		kafkasink.Node,
		mqttsink.Node,
		opensearchsink.Node,
		otlpsink.Node,
		rocketmqsink.Node,
		s3sink.ObjectStorage,
		s3sink.Node,
		stdout.Node,
		supossink.Node,
		syslogsink.Node,
		tcpsink.Node,

		s3store.Store,
	)
}
