- name: DataFlow's example
  settings: {field: fieldname, default: default_value}
  in: '{"fieldname":null}'
  out: '{"fieldname":"default_value"}'
- name: an absent field stays absent
  settings: {field: a, default: x}
  in: '{"b": 1}'
  out: '{"b": 1}'
- name: a value stays
  settings: {field: a, default: x}
  in: '{"a": ""}'
  out: '{"a": ""}'
