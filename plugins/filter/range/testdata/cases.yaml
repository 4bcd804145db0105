- {name: both ends, settings: {ranges: [n, 1, 2, 'tag:a', n, 2, 3, 'tag:b', n, 2.1, 1e1000, 'tag:c']}, in: '{"n":2.0}', out: '{"n":2.0,"tags":["a","b"]}', tags: [a, b]}
- {name: every digit counts, settings: {ranges: [n, -1, 9007199254740992, drop]}, in: '{"n":9007199254740993}', out: '{"n":9007199254740993}'}
- {name: characters, settings: {ranges: [s, 2, 2, drop]}, in: '{"s":"é9"}', out: []}
- {name: outside, settings: {ranges: [n, 0, 1, 'tag:n_%{n}', l, 0, 9, 'tag:l', absent, 0, 1, drop], negate: true}, in: '{"n":5,"l":[]}', out: '{"n":5,"l":[],"tags":["n_5","l"]}', tags: [n_5, l]}
- name: values
  settings: {ranges: [n, 0, 9, 'field:v:7', n, 0, 9, 'field:v:1.5', n, 0, 9, 'field:v:1.10', n, 0, 9, 'field:v:007', n, 0, 9, 'field:f%{n}:at:%{n}']}
  in: '{"n":1}'
  out: '{"n":1,"v":[7,1.5,"1.10","007"],"f1":"at:1"}'
- name: one field's ranges come together
  settings: {ranges: [a, 0, 9, 'field:v:x', b, 0, 9, 'field:v:z', a, 0, 9, 'field:v:y']}
  in: '{"a":1,"b":1}'
  out: '{"a":1,"b":1,"v":["x","y","z"]}'
- {name: the common options need no match, settings: {ranges: [n, 0, 1, drop], add_field: {a: b}}, in: '{}', out: '{"a":"b"}'}
- {name: three items, settings: {ranges: [n, 0, 1]}, refused: four items}
- {name: wrong items, settings: {ranges: [n, low, 1, 'tag:']}, refused: ['"low" is not a number', '"tag:" is not an action']}
