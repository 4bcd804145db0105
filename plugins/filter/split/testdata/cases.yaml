- name: DataFlow's example of objects
  settings: {field: message}
  in: '{"message":[{"number":1},{"number":2}]}'
  out: ['{"message":[{"number":1},{"number":2}],"number":1}', '{"message":[{"number":1},{"number":2}],"number":2}']
- name: DataFlow's example of a string
  settings: {field: message, terminator: ","}
  in: '{"message":"1,2"}'
  out: ['{"message":"1"}', '{"message":"2"}']
- name: DataFlow's example with a target
  settings: {field: message, target: target, terminator: ","}
  in: '{"message":"1,2"}'
  out: ['{"message":"1,2","target":"1"}', '{"message":"1,2","target":"2"}']
- name: objects in place
  settings: {field: a, target: a}
  in: '{"a":[{"x":1},null,"",[2]],"z":0}'
  out: ['{"a":{"x":1},"z":0}', '{"a":[2],"z":0}']
- name: CRLF and empty lines
  settings: {}
  in: '{"message":"a\r\n\r\nb\r\n"}'
  out: ['{"message":"a"}', '{"message":"b"}']
- name: no piece loses no event
  settings: {field: a}
  in: '{"a": []}'
  out: '{"a": []}'
- name: a field that is removed can still be read
  settings: {field: a, target: b, remove_field: a, add_field: {first: "%{[a][0]}"}}
  in: '{"a":[1,2]}'
  out: ['{"b":1,"first":"1"}', '{"b":2,"first":"1"}']
- name: a number
  settings: {field: a}
  in: '{"a":1}'
  out: '{"a":1,"tags":["_split_type_failure"]}'
  reason: 'a is a number'
  tags: [_split_type_failure, _failure]
- name: a failure keeps the field
  settings: {field: a, target: "[b][c]", remove_field: a}
  in: '{"a":[1,2],"b":0}'
  out: '{"a":[1,2],"b":0,"tags":["_split_type_failure"]}'
  reason: 'cannot set'
  tags: [_split_type_failure, _failure]
- name: too many outputs
  settings: {field: a}
  in: '{"a":[1,2,3]}'
  out: '{"a":[1,2,3],"tags":["_split_type_failure"]}'
  reason: 'NUMASTASH_MAX_OUTPUTS'
  variables: {NUMASTASH_MAX_OUTPUTS: 2}
  tags: [_split_type_failure, _failure]
- name: too many copies
  settings: {field: a, target: b}
  in: '{"a":[1,2,3]}'
  out: '{"a":[1,2,3],"tags":["_split_type_failure"]}'
  reason: 'REMOVE_FIELD'
  variables: {NUMASTASH_MAX_RECORD_BYTES: 20}
  tags: [_split_type_failure, _failure]
- name: REMOVE_FIELD spares what a piece puts in the field's place
  settings: {field: x, remove_field: [x, z]}
  in: '{"x":[{"x":1},{"y":2,"z":3},4]}'
  out: ['{"x":1}', '{"y":2}', '{"x":4}']
- name: and in its parent's place
  settings: {field: "[data][items]", remove_field: data}
  in: '{"data":{"page":1,"items":[{"data":"a"},{"y":2}]}}'
  out: ['{"data":"a"}', '{"y":2}']
- name: and a target inside the field
  settings: {field: x, target: "[x][one]", remove_field: x}
  in: '{"x":[1,2]}'
  out: ['{"x":{"one":1}}', '{"x":{"one":2}}']
- name: a piece that ADD_FIELD has read is removed
  settings: {field: x, remove_field: x, add_field: {y: "%{x}"}}
  in: '{"x":["a","b"]}'
  out: ['{"y":"a"}', '{"y":"b"}']
- name: copies with too many values
  variables: {NUMASTASH_MAX_VALUES: "9"}
  settings: {field: a, target: b}
  in: '{"a":[1,2,3,4,5,6]}'
  out: '{"a":[1,2,3,4,5,6],"tags":["_split_type_failure"]}'
  tags: [_split_type_failure, _failure]
  reason: NUMASTASH_MAX_VALUES
- name: an event without a piece can be dropped
  settings: {field: a, drop_empty: true}
  in: '{"a":[null,""]}'
  out: []
- name: a string without a terminator can be passed over
  settings: {target: piece, skip_whole: true, add_tag: split}
  in: '{"message":"a"}'
  out: '{"message":"a"}'
