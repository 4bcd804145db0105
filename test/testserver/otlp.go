package testserver

// OTLPRequest is an export of logs in OTLP's JSON, which uses every field and every type of value.
const OTLPRequest = `{"resourceLogs":[{
  "resource":{"attributes":[{"key":"service.name","value":{"stringValue":"shop"}}],"droppedAttributesCount":1,
    "entityRefs":[{"schemaUrl":"e","type":"service","idKeys":["service.name","b"],"descriptionKeys":["c"]}]},
  "scopeLogs":[{"scope":{"name":"cart","version":"1.2","attributes":[{"key":"on","value":{"boolValue":false}}],"droppedAttributesCount":2},
    "logRecords":[
      {"timeUnixNano":"1772600767123456789","observedTimeUnixNano":"1772600768000000000","severityNumber":13,"severityText":"WARN",
       "body":{"stringValue":"low on \"stock\""},"attributes":[
        {"key":"int","value":{"intValue":"-9007199254740993"}},{"key":"double","value":{"doubleValue":3}},{"key":"small","value":{"doubleValue":1e-9}},
        {"key":"infinite","value":{"doubleValue":"-Infinity"}},{"key":"bytes","value":{"bytesValue":"AP8="}},{"key":"none","value":{}},
        {"key":"list","value":{"arrayValue":{"values":[{"stringValue":""},{"intValue":"0"},{"arrayValue":{}},{"kvlistValue":{}}]}}}],
       "droppedAttributesCount":3,"flags":1,"traceId":"5b8efff798038103d269b633813fc60c","spanId":"eee19b7ec3c1b174","eventName":"stock.low"},
      {"timeUnixNano":"1000000","observedTimeUnixNano":"2000000","body":{"kvlistValue":{"values":[{"key":"a","value":{"doubleValue":0.5}}]}}}],
    "schemaUrl":"s"}],
  "schemaUrl":"r"}]}`

const otlpOrigin = `"resource":{"attributes":{"service.name":"shop"},"dropped_attributes_count":1,` +
	`"entity_refs":[{"schema_url":"e","type":"service","id_keys":["service.name","b"],"description_keys":["c"]}],"schema_url":"r"},` +
	`"scope":{"name":"cart","version":"1.2","attributes":{"on":false},"dropped_attributes_count":2,"schema_url":"s"}}`

// OTLPEvents are the events of [OTLPRequest].
var OTLPEvents = []string{
	`{"@timestamp":"2026-03-04T05:06:07.123456789Z","severity_number":13,"severity_text":"WARN","message":"low on \"stock\"",` +
		`"attributes":{"int":-9007199254740993,"double":3.0,"small":1e-09,"infinite":{"$double":"-Inf"},"bytes":{"$bytes":"AP8="},"none":null,"list":["",0,[],{}]},` +
		`"dropped_attributes_count":3,"trace_flags":1,"trace_id":"5b8efff798038103d269b633813fc60c","span_id":"eee19b7ec3c1b174",` +
		`"observed_timestamp":"2026-03-04T05:06:08.000Z","event_name":"stock.low",` + otlpOrigin,
	`{"@timestamp":"1970-01-01T00:00:00.001Z","body":{"a":0.5},"observed_timestamp":"1970-01-01T00:00:00.002Z",` + otlpOrigin,
}
