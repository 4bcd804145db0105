- name: strings, numbers and booleans become keys, and the payload keeps its bytes
  settings: {fields: [a, "[b][c]", d]}
  in: '{"a": "x", "b": {"c": 1.50}, "d": true}'
  out: '{"a": "x", "b": {"c": 1.50}, "d": true}'
  keys: [x, "1.50", "true"]
- name: an absent field is a failure
  settings: {fields: [a, b]}
  in: '{"a":"x"}'
  out: '{"a":"x","tags":["_keyfailure"]}'
  tags: [_keyfailure, _failure]
  reason: b is absent
- name: an object is a failure
  settings: {fields: a}
  in: '{"a":{}}'
  out: '{"a":{},"tags":["_keyfailure"]}'
  tags: [_keyfailure, _failure]
  reason: a is an object
- name: fields are required
  settings: {}
  refused: "fields: is required"
