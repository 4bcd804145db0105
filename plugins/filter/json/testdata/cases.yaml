- name: DataFlow's example
  settings: {source: message, target: json_parsed_message}
  in: '{"message":"{\"json\": \"parse\", \"example\": \"string\"}"}'
  out: '{"message":"{\"json\": \"parse\", \"example\": \"string\"}","json_parsed_message":{"json":"parse","example":"string"}}'
- name: fields overwrite, keep their digits, and are never references
  settings: {remove_source: true}
  in: '{"a":0,"message":"\ufeff{\"a\":1.10,\"[b][c]\":9007199254740993}"}'
  out: '{"a":1.10,"[b][c]":9007199254740993}'
- name: a parsed field with the source's name is not removed
  settings: {remove_source: true, overwrite: false}
  in: '{"message":"{\"message\":\"inner\"}"}'
  out: '{"message":"inner"}'
- name: without overwrite, what is there stays, whatever the schema says
  settings: {overwrite: false, remove_source: true, schema: {a: integer, b: LONG}}
  in: '{"a":"0","message":"{\"a\":\"1\",\"b\":\"2\"}"}'
  out: '{"a":"0","b":2}'
- name: without overwrite, a target that is there stays
  settings: {overwrite: false, target: t}
  in: '{"t":0,"message":"1"}'
  out: '{"t":0,"message":"1"}'
- name: the target may be the source
  settings: {target: message, remove_source: true, overwrite: false}
  in: '{"message":"[1]","z":0}'
  out: '{"message":[1],"z":0}'
- name: a target that cannot be set keeps the source
  settings: {target: "[a][b]", remove_source: true}
  in: '{"message":"{}","a":1}'
  out: '{"message":"{}","a":1,"tags":["_jsonparsefailure"]}'
  tags: &failed [_jsonparsefailure, _failure]
  reason: cannot set [a][b]
- name: a value that does not fit the schema stays, and the others are converted
  settings: {target: t, remove_source: true, schema: {a: integer, "[b][c]": double, d: boolean}}
  in: '{"message":"{\"a\":\"x\",\"b\":{\"c\":2}}"}'
  out: '{"t":{"a":"x","b":{"c":2.0}},"tags":["_jsonparsefailure"]}'
  tags: *failed
  reason: 'schema [t][a]: "x" is not an integer'
- name: bad JSON keeps the source
  settings: {remove_source: true}
  in: '{"message":"{\"a\":"}'
  out: '{"message":"{\"a\":","tags":["_jsonparsefailure"]}'
  tags: *failed
  reason: "message: not JSON"
- name: an array needs a target
  in: '{"message":"[1]"}'
  out: '{"message":"[1]","tags":["_jsonparsefailure"]}'
  tags: *failed
  reason: needs a target
- name: a source that is no text is a failure
  in: '{"message":{}}'
  out: '{"message":{},"tags":["_jsonparsefailure"]}'
  tags: *failed
  reason: it is an object
- {name: bad JSON can be skipped, settings: {skip_on_invalid_json: true, add_tag: x}, in: plain, out: plain}
- {name: an absent source is skipped, settings: {add_tag: x}, in: '{"a": 1}', out: '{"a": 1}'}
- name: deep nesting is never skipped, and names the limit
  settings: {skip_on_invalid_json: true, target: t}
  variables: {NUMASTASH_MAX_DEPTH: "3"}
  in: '{"message":"[[[[1]]]]"}'
  out: '{"message":"[[[[1]]]]","tags":["_jsonparsefailure"]}'
  tags: *failed
  reason: the limit is 3 levels (NUMASTASH_MAX_DEPTH)
- name: a timestamp is written in UTC
  settings: {remove_source: true}
  in: '{"message":"{\"@timestamp\":\"2025-05-05T10:00:00+02:00\"}"}'
  out: '{"@timestamp":"2025-05-05T08:00:00.000Z"}'
- name: a bad timestamp moves aside, and parsed tags do not hide that
  settings: {remove_source: true}
  in: '{"@timestamp":"2025-01-01","message":"{\"@timestamp\":20250505,\"tags\":[\"a\"]}"}'
  out: '{"@timestamp":"2025-01-01","_@timestamp":20250505,"tags":["a","_timestampparsefailure"]}'
  tags: [_timestampparsefailure, _failure]
  reason: not an ISO 8601 time
- name: parsed tags join the event's, and are no Numaflow tags
  settings: {remove_source: true}
  in: '{"tags":["a","b"],"message":"{\"tags\":[\"b\",\"c\"]}"}'
  out: '{"tags":["a","b","c"]}'
- name: a parsed @metadata is data
  settings: {remove_source: true}
  in: '{"message":"{\"@metadata\":{\"beat\":\"x\"}}"}'
  out: '{"@metadata":{"beat":"x"}}'
- {name: an unknown type is refused, settings: {schema: {a: number}}, refused: 'schema: a: "number" is not one of the types'}
- name: nginx's escapes
  settings: {remove_source: true}
  in: '{"message":"{\"ua\":\"a\\x22b\\xC3\\xA9\"}"}'
  out: '{"ua":"a\u0022bé"}'
- name: null values
  settings: {remove_source: true, schema: {n: long, s: string}, null_values: ["-"]}
  in: '{"message":"{\"n\":\"-\",\"s\":\"-\"}"}'
  out: '{"n":null,"s":"-"}'
- name: too many values are a failure even if invalid JSON is not
  settings: {target: t, skip_on_invalid_json: true}
  variables: {NUMASTASH_MAX_VALUES: "3"}
  in: '{"message":"[1,[2,3]]"}'
  out: '{"message":"[1,[2,3]]","tags":["_jsonparsefailure"]}'
  tags: [_jsonparsefailure, _failure]
  reason: NUMASTASH_MAX_VALUES
