- name: kinds have an order, and payloads keep their bytes
  settings: {by: "[a][v]"}
  in: ['{"a":{"v":[1]}}', '{"a": {"v":"x"}}', '{"a":{"v":9007199254740993}}', '{"a":{"v":"9007199254740992"}}', '{"a":{"v":true}}', 'text', '{"a":{"v":null}}']
  out: ['text', '{"a":{"v":null}}', '{"a":{"v":true}}', '{"a":{"v":"9007199254740992"}}', '{"a":{"v":9007199254740993}}', '{"a": {"v":"x"}}', '{"a":{"v":[1]}}']
- name: equal events keep their order, also when descending
  settings: {by: -v}
  in: ['{"v":1,"n":1}', '{"v":2}', '{"v":1.0,"n":2}']
  out: ['{"v":2}', '{"v":1,"n":1}', '{"v":1.0,"n":2}']
- name: without a field, the timestamp is the event time
  settings: {by: -@timestamp}
  in: [a, b]
  out: [b, a]
- name: it needs a field
  settings: {by: "-"}
  refused: a field's name is missing
