- name: DataFlow's example
  settings: {length_bytes: 10, fields: message}
  in: '{"message":"This message is too long."}'
  out: '{"message":"This messa"}'
- name: every string, but for the time and the tags
  settings: {length_bytes: 3}
  in: '{"@timestamp":"2026-01-01","tags":["long"],"a":{"b":["abcd",12345,{"c":"a😀"}]}}'
  out: '{"@timestamp":"2026-01-01","tags":["long"],"a":{"b":["abc",12345,{"c":"a"}]}}'
- name: a name from the event
  settings: {length_bytes: 1, fields: ["%{k}", none]}
  in: '{"k":"vv","vv":"xy"}'
  out: '{"k":"vv","vv":"x"}'
- name: short strings keep the bytes
  settings: {length_bytes: 2}
  in: '{"a": "xy"}'
  out: '{"a": "xy"}'
- name: a negative length
  settings: {length_bytes: -1}
  refused: 'at least 0'
