- name: a time that cannot be read
  settings: {key: k, after_count: 0, add_tag: x}
  in: '{"@timestamp":"soon"}'
  out: '{"@timestamp":"soon","tags":["_throttlefailure"]}'
  tags: [_throttlefailure, _failure]
- {name: a period with a unit, settings: {key: k, period: 5m}, refused: whole number of seconds}
- {name: no counters, settings: {key: k, max_counters: 0}, refused: must not be 0}
