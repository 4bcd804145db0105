- name: a key with one name is there once, also without a left event
  settings: {left: "[l]", on: id, type: full}
  in: ['{"id":1,"l":true}', '{"id":2,"r":"b"}', '{"r":"a","id":1}', '{"id":null,"l":true}', '{"r":"c"}']
  out: ['{"id":1,"l":true,"r":"a"}', '{"id":null,"l":true}', '{"id":2,"r":"b"}', '{"r":"c"}']
- name: keys are compared as text
  settings: {left: "[l]", on: id}
  in: ['{"id":7.0,"l":1}', '{"id":"1.10","l":2}', '{"id":9007199254740993,"l":3}', '{"id":"7","r":1}', '{"id":"007"}', '{"id":"1.1"}', '{"id":9007199254740992}']
  out: '{"id":7.0,"l":1,"r":1}'
- name: two keys do not run together
  settings: {left: "[l]", on: [a, "b == [x][b]"]}
  in: ['{"a":"x","b":"yz","l":1}', '{"a":"xy","x":{"b":"z"}}', '{"a":"x","x":{"b":"yz"}}']
  out: '{"a":"x","b":"yz","l":1,"x":{"b":"yz"}}'
- name: a right field never stands in for a left one, nor replaces another
  settings: {left: "[l]", on: id}
  in: ['{"id":1,"l":1}', '{"id":2,"l":1,"v":"left"}', '{"id":1,"v":"a","right_v":"b"}']
  out: '{"id":1,"l":1,"right_right_v":"a","right_v":"b"}'
- name: the right fields can go below a target
  settings: {left: "[l]", on: id, target: customer, type: right}
  in: ['{"id":1,"l":1}', '{"id":1,"v":[1]}', '{"id":2}']
  out: ['{"id":1,"l":1,"customer":{"id":1,"v":[1]}}', '{"customer":{"id":2}}']
- name: a target that is taken loses nothing
  settings: {left: "[l]", on: id, target: l}
  in: ['{"id":1,"l":1}', '{"id":1}']
  out: []
  failed: ['{"id":1,"l":1,"tags":["_reducefailure"]}', '{"id":1,"tags":["_reducefailure"]}']
  reason: a left event already has l
- name: an event of neither side is a failure
  settings: {left: "[n] > 1", on: id}
  in: ['{"id":1,"n":"x"}', '{"id":1,"n":2}', '{"id":1,"n":0}']
  out: '{"id":1,"n":2,"right_n":0}'
  failed: '{"id":1,"n":"x","tags":["_reducefailure"]}'
  reason: "left:"
- name: too many partners are a failure
  settings: {left: "[l]", on: id}
  variables: {NUMASTASH_MAX_OUTPUTS: "1"}
  in: ['{"id":1,"l":1}', '{"id":1}', '{"id":1}']
  out: []
  failed: '{"id":1,"l":1,"tags":["_reducefailure"]}'
  reason: NUMASTASH_MAX_OUTPUTS
- name: a prefix has no use with a target
  settings: {left: "[l]", on: id, target: t, right_prefix: r}
  refused: has no use
