- name: DataFlow's example
  settings: {source: fieldname, target: changed_fieldname}
  in: '{"fieldname":"Hello World!"}'
  out: '{"changed_fieldname":"Hello World!"}'
- name: a target that is there stays, and that is no success
  settings: {source: a, target: b, remove_field: a}
  in: '{"a": 1, "b": 2}'
  out: '{"a": 1, "b": 2}'
- name: overwrite
  settings: {source: a, target: b, overwrite: true}
  in: '{"a":1,"b":2}'
  out: '{"b":1}'
- name: a target that cannot be set loses nothing
  settings: {source: a, target: "[b][c]"}
  in: '{"a":1,"b":2}'
  out: '{"a":1,"b":2,"tags":["_renamefailure"]}'
  reason: 'cannot set'
  tags: [_renamefailure, _failure]
