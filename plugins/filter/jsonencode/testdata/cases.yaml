- {name: in place, settings: {source: a}, in: '{"a":{"b":"é\n"}}', out: '{"a":"{\"b\":\"é\\n\"}"}'}
- {name: to a target, settings: {source: a, target: '[b][c]'}, in: '{"a":1.50}', out: '{"a":1.50,"b":{"c":"1.50"}}'}
- {name: an absent field, settings: {source: a}, in: '{}', out: '{"a":"null"}'}
- name: a target below a value
  settings: {source: a, target: '[a][b]'}
  in: '{"a":1}'
  out: '{"a":1,"tags":["_jsongeneratefailure"]}'
  tags: [_jsongeneratefailure, _failure]
