- {name: only the top, settings: {}, in: '{"a.b.c":{"d.e":1}}', out: '{"a_b_c":{"d.e":1}}'}
- {name: recursive, settings: {recursive: true, separator: '-'}, in: '{"a":{"b.c":{"d.e":1}},"l":[{"f.g":1}]}', out: '{"a":{"b-c":{"d-e":1}},"l":[{"f.g":1}]}'}
- {name: a field keeps its neighbours, settings: {fields: '[a.b][c.d]'}, in: '{"a.b":{"e.f":2,"c.d":1}}', out: '{"a_b":{"e.f":2,"c_d":1}}'}
- {name: an absent field, settings: {fields: '[a.b][c]'}, in: '{"a.b":{}}', out: '{"a.b":{}}'}
- {name: objects are merged, settings: {nested: true}, in: '{"a.b.c":1,"a.b":{"d":2}}', out: '{"a":{"b":{"c":1,"d":2}}}'}
- {name: numbers and empty parts are names, settings: {nested: true}, in: '{"a.0":1,".b":2}', out: '{"a":{"0":1},"":{"b":2}}'}
- name: nothing is overwritten
  settings: {}
  in: '{"a_b":1,"a.b":2,"c.d":3}'
  out: '{"a_b":1,"a.b":2,"c_d":3,"tags":["_de_dot_error"]}'
  tags: [_de_dot_error, _failure]
- name: nothing is nested below a value
  settings: {nested: true}
  in: '{"a":1,"a.b":2}'
  out: '{"a":1,"a.b":2,"tags":["_de_dot_error"]}'
  tags: [_de_dot_error, _failure]
- {name: a dot as the separator, settings: {separator: '_.'}, refused: cannot hold a dot}
- name: a name that would nest too deeply
  settings: {nested: true}
  variables: {NUMASTASH_MAX_DEPTH: '3'}
  in: '{"a.b.c.d":1,"e.f.g":2}'
  out: '{"a.b.c.d":1,"e":{"f":{"g":2}},"tags":["_de_dot_error"]}'
  tags: [_de_dot_error, _failure]
