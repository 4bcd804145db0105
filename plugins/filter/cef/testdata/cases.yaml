- name: all fields by default
  settings: {}
  in: &line '<134>Mar  4 05:06:07 fw1 CEF:0|Acme|Wall|2.1|100|Port scan|7|src=192.0.2.9 dpt=22 hits=3'
  out: '{"syslog":"<134>Mar  4 05:06:07 fw1","version":0,"deviceVendor":"Acme","deviceProduct":"Wall","deviceVersion":"2.1","deviceEventClassId":"100","name":"Port scan","severity":7,"src":"192.0.2.9","dpt":22,"hits":3}'
- name: custom extensions as strings
  settings: {inference_strategy: custom-extensions-as-strings}
  in: *line
  out: '{"syslog":"<134>Mar  4 05:06:07 fw1","version":0,"deviceVendor":"Acme","deviceProduct":"Wall","deviceVersion":"2.1","deviceEventClassId":"100","name":"Port scan","severity":7,"src":"192.0.2.9","dpt":22,"hits":"3"}'
- name: headers and extensions
  settings: {inference_strategy: headers-and-extensions}
  in: *line
  out: '{"version":0,"deviceVendor":"Acme","deviceProduct":"Wall","deviceVersion":"2.1","deviceEventClassId":"100","name":"Port scan","severity":7,"src":"192.0.2.9","dpt":22}'
- name: headers only, with escapes
  settings: {inference_strategy: headers-only}
  in: 'CEF:1|a\|b|c\\||\n=|x y|Very-High|dpt=x'
  out: '{"version":1,"deviceVendor":"a|b","deviceProduct":"c\\","deviceVersion":"","deviceEventClassId":"\\n=","name":"x y","severity":"Very-High"}'
- name: the raw message is not rawEvent
  settings: {raw_message_field: message}
  in: '{"host":"h","message":"CEF:0|V|P|1|7|n|3|rawEvent=r message=m"}'
  out: '{"host":"h","version":0,"deviceVendor":"V","deviceProduct":"P","deviceVersion":"1","deviceEventClassId":"7","name":"n","severity":3,"rawEvent":"r","extension_message":"m","message":"CEF:0|V|P|1|7|n|3|rawEvent=r message=m"}'
- name: a source and a target
  settings: {source: "[a][b]", target: cef, raw_message_field: "[cef][raw]"}
  in: '{"a":{"b":"CEF:0|V|P|1|7|n|3|"},"name":"own"}'
  out: '{"a":{},"name":"own","cef":{"version":0,"deviceVendor":"V","deviceProduct":"P","deviceVersion":"1","deviceEventClassId":"7","name":"n","severity":3,"raw":"CEF:0|V|P|1|7|n|3|"}}'
- name: a target that cannot be set
  settings: {target: "[a][b]"}
  in: '{"a":1,"message":"CEF:0|V|P|1|7|n|3|"}'
  out: '{"a":1,"message":"CEF:0|V|P|1|7|n|3|","tags":["_cefparsefailure"]}'
  tags: &failed [_cefparsefailure, _failure]
- {name: absent, settings: {}, in: '{"a": 1}', out: '{"a": 1}'}
- {name: no text, settings: {}, in: '{"message":1}', out: '{"message":1,"tags":["_cefparsefailure"]}', tags: *failed, reason: not a text}
- {name: not CEF, settings: {}, in: hello, out: '{"message":"hello","tags":["_cefparsefailure"]}', tags: *failed, reason: no CEF header}
- {name: the invalid field, settings: {invalid_message_field: bad, add_tag: ok}, in: hello, out: '{"bad":"hello"}', reason: no CEF header}
- {name: a wrong value is invalid too, settings: {invalid_message_field: bad}, in: "CEF:0|V|P|1|7|n|3|dpt=x", out: '{"bad":"CEF:0|V|P|1|7|n|3|dpt=x"}', reason: "dpt: is not"}

- name: a schema's types
  settings:
    accept_empty_extensions: true
    raw_message_field: raw
    remove_field: raw
    schema_text: |
      {"type": "record", "name": "r", "fields": [
        {"name": "severity", "type": ["int", "string"]}, {"name": "version", "type": "string"}, {"name": "deviceVendor", "type": "string"},
        {"name": "port", "aliases": ["dpt", "spt"], "type": {"type": "int"}}, {"name": "ok", "type": "boolean"}, {"name": "raw", "type": "string"},
        {"name": "act", "type": {"type": "enum", "name": "a", "symbols": ["deny"]}}, {"name": "cn1", "type": ["null", "double"]},
        {"name": "sum", "type": {"type": "bytes", "logicalType": "decimal", "precision": 4, "scale": 2}},
        {"name": "rt", "type": "long"}, {"name": "written", "aliases": ["rt"], "type": "string"},
        {"name": "seen", "type": {"type": "long", "logicalType": "timestamp-millis"}},
        {"name": "day", "aliases": ["rt"], "type": {"type": "int", "logicalType": "date"}},
        {"name": "end", "type": {"type": "long", "logicalType": "timestamp-micros"}, "default": 1000000},
        {"name": "suser", "type": ["null", "string"]}, {"name": "cnt", "type": "int", "default": 1},
        {"name": "cs1", "type": ["string", "null"], "default": "unused"}]}
  in: CEF:0||P|1|7|n|High|spt=80 ok=TRUE act=deny cn1=1.50 sum=19.90 rt=Mar 04 2026 05:06:07 seen=1772600767001 cs1= other= src=x
  out: '{"severity":"High","version":"0","deviceVendor":"","port":80,"ok":true,"act":"deny","cn1":1.50,"sum":19.90,"rt":1772600767000,"written":"Mar 04 2026 05:06:07","seen":"2026-03-04T05:06:07.001Z","day":"2026-03-04","end":"1970-01-01T00:00:01.000Z","suser":null,"cnt":1,"cs1":null}'
- name: a value that the schema needs
  settings: &needs {schema_text: '{"type": "record", "name": "r", "fields": [{"name": "n", "type": "int"}]}'}
  in: CEF:0|||||||
  out: '{"message":"CEF:0|||||||","tags":["_cefparsefailure"]}'
  tags: *failed
  reason: "n: has no value"
- {name: too large for an int, settings: *needs, in: "CEF:0|||||||n=2147483648", out: '{"message":"CEF:0|||||||n=2147483648","tags":["_cefparsefailure"]}', tags: *failed, reason: 32 bits}
- {name: two values for one, settings: *needs, in: "CEF:0|||||||n=1 n=2", out: '{"message":"CEF:0|||||||n=1 n=2","tags":["_cefparsefailure"]}', tags: *failed, reason: several}
- {name: empty under a schema, settings: *needs, in: "CEF:0|||||||n=", out: '{"message":"CEF:0|||||||n=","tags":["_cefparsefailure"]}', tags: *failed, reason: has no value}

- {name: no record, settings: {schema_text: '{"type": "int"}', locale: tlh}, refused: ['"record"', unknown locale]}
- name: wrong fields
  settings:
    inference_strategy: headers-only
    schema_text: '{"type": "record", "fields": [{"name": "a", "type": {"type": "map"}}, {"name": "a"}, {"name": "b"}, {"name": "c", "type": "int", "default": "1"}]}'
  refused: ['a has the type "map"', '"a" is empty or taken', b has no type, c has a default of another type]
- {name: a strategy beside a schema, settings: {schema_registry_url: "http://127.0.0.1:1", inference_strategy: headers-only}, refused: not used with a schema}
- {name: a subject needs a registry, settings: {schema_name: a, raw_message_field: name}, refused: [needs schema_registry_url, would overwrite]}
- {name: a wrong version, settings: {schema_registry_url: "http://127.0.0.1:1", schema_name: a, schema_version: new}, refused: nor latest}
- {name: credentials in the URL, settings: {schema_registry_url: "http://u:p@127.0.0.1:1"}, refused: no user}
- name: too many pairs
  variables: {NUMASTASH_MAX_VALUES: 2}
  in: 'CEF:0|a|b|1|2|n|3|a=1 b=2 c=3'
  out: '{"message":"CEF:0|a|b|1|2|n|3|a=1 b=2 c=3","tags":["_cefparsefailure"]}'
  reason: NUMASTASH_MAX_VALUES
  tags: [_cefparsefailure, _failure]
