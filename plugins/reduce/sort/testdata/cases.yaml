- name: kinds have an order, and payloads keep their bytes
  settings: {by: "[a][v]"}
  in: ['{"a":{"v":[1]}}', '{"a": {"v":"x"}}', '{"a":{"v":9007199254740993}}', '{"a":{"v":"9007199254740992"}}', '{"a":{"v":true}}', 'text', '{"a":{"v":null}}']
  out: ['text', '{"a":{"v":null}}', '{"a":{"v":true}}', '{"a":{"v":"9007199254740992"}}', '{"a":{"v":9007199254740993}}', '{"a": {"v":"x"}}', '{"a":{"v":[1]}}']
- name: times sort by their instant
  settings: {by: t}
  in: ['{"t":"2026-01-01 00:00"}', '{"t":"2026-01-01T08:00:00.123456Z"}', '{"t":"2026-01-01T08:00:00.123Z"}', '{"t":"2026-01-01T08:00:00Z"}', '{"t":"2026-01-01T09:30:00+02:00"}']
  out: ['{"t":"2026-01-01T09:30:00+02:00"}', '{"t":"2026-01-01T08:00:00Z"}', '{"t":"2026-01-01T08:00:00.123Z"}', '{"t":"2026-01-01T08:00:00.123456Z"}', '{"t":"2026-01-01 00:00"}']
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
