- name: values keep their types
  settings: {source: a, dictionary: {1: {n: 1.10}}}
  in: '{"a":[1,2]}'
  out: '{"a":[1,2],"translation":{"n":1.10}}'
- name: no result is no success
  settings: {source: a, dictionary: {x: y}, add_tag: t}
  in: '{"a": 1}'
  out: '{"a": 1}'
- name: a target that is there stays
  settings: {source: a, target: b, dictionary: {1: y}}
  in: '{"a": 1, "b": 2}'
  out: '{"a": 1, "b": 2}'
- name: override, with an empty fallback
  settings: {source: a, target: b, override: true, fallback: ""}
  in: '{"a":1,"b":2}'
  out: '{"a":1,"b":""}'
- name: the first pattern, in place
  settings: {source: a, target: a, regex: true, dictionary: {"^5": five, "0": zero}}
  in: '{"a":500}'
  out: '{"a":"five"}'
- name: inside a text
  settings: {source: a, target: a, exact: false, dictionary: {a.: b, b: 1}}
  in: '{"a":"a. ax b"}'
  out: '{"a":"b ax 1"}'
- name: each value
  settings: {source: a, iterate_on: a, dictionary: {1: x}}
  in: '{"a":[2,1]}'
  out: '{"a":[2,1],"translation":[null,"x"]}'
- name: each value, in place
  settings: {source: a, target: a, iterate_on: a, dictionary: {1: x}}
  in: '{"a":[2,1]}'
  out: '{"a":[2,"x"]}'
- name: each object
  settings: {source: k, target: v, iterate_on: a, dictionary: {1: x}, fallback: "%{f}"}
  in: '{"f":"?","a":[{"k":1},{"k":2},3]}'
  out: '{"f":"?","a":[{"k":1,"v":"x"},{"k":2,"v":"?"},3]}'
- name: a wrong pattern
  settings: {source: a, regex: true, dictionary: {"(": x}}
  refused: 'dictionary: '
- name: a missing file
  settings: {source: a, dictionary_path: none.csv}
  refused: 'none.csv'
- name: two dictionaries
  settings: {source: a, dictionary_path: x.csv, dictionary: {a: b}}
  refused: 'beside DICTIONARY'
- name: under ECS the result replaces the source
  settings: {source: code, dictionary: {a: b}, ecs_compatibility: v8}
  in: '{"code":"a"}'
  out: '{"code":"b"}'
