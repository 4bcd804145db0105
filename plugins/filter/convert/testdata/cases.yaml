- name: DataFlow's example
  settings: {field: message, type: INTEGER}
  in: '{"message":"2025"}'
  out: '{"message":2025}'
- name: an empty text is no zero
  settings: {field: n, type: integer}
  in: '{"n":""}'
  out: '{"n":"","tags":["_convertfailure"]}'
  reason: 'n: "" is not an integer'
  tags: [_convertfailure, _failure]
- name: a default stands in
  settings: {field: n, type: double, default: 0}
  in: '{"n":["x","2"]}'
  out: '{"n":[0.0,2.0]}'
- name: the default must fit
  settings: {field: n, type: integer, default: x}
  refused: 'default: "x" is not an integer'
- name: an unknown type
  settings: {field: n, type: int, default: 1}
  refused: 'is not one of the types'
- name: null values and grouped digits
  settings: {field: n, type: float, null_values: [N/A, "-"]}
  in: '{"n":["n/a"," - ","1 234,50"]}'
  out: '{"n":[null,null,1234.5]}'
