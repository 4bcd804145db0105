- name: default fills the absent and the null
  settings:
    spec: {"operation": "default", "spec": {"a": 1, "b": 1.50, "c": {"d": []}, "e": 1}}
  in: '{"e":false,"a":null}'
  out: '{"e":false,"a":1,"b":1.50,"c":{"d":[]}}'
- name: default applies names, then alternatives, then stars
  settings:
    spec: {"operation": "default", "spec": {"*": {"v": "star", "w": 0}, "b*": {"v": "b*"}, "a|b|z": {"v": "three"}, "a|z": {"v": "two"}, "n": {"v": "name"}}}
  in: '{"a":{},"b":null,"bb":{},"c":{},"d":1}'
  out: '{"a":{"v":"two","w":0},"b":{"v":"three","w":0},"bb":{"v":"b*","w":0},"c":{"v":"star","w":0},"d":1,"n":{"v":"name","w":0}}'
- name: default enters only an array that is marked
  settings:
    spec: {"operation": "default", "spec": {"a[]": {"2": "two", "*": "gap", "7|8": "no"}, "b": {"*": "no"}, "c[]": {}}}
  in: '{"a":[0],"b":[null]}'
  out: '{"a":[0,"gap","two"],"b":[null],"c":[]}'
- name: default on an array
  settings:
    spec: {"operation": "default", "spec": {"*": {"n": 0}}}
  in: '[{},{"n":1}]'
  out: ['[{"n":0},{"n":1}]']
- name: default after a shift that matched nothing
  settings:
    spec: [{"operation": "shift", "spec": {"x": "y"}}, {"operation": "default", "spec": {"y": 0}}]
  in: '{"a":1}'
  out: '{"y":0}'
- name: default with names fails on an array
  settings:
    spec: {"operation": "default", "spec": {"n": 0}}
  in: '[ 1 ]'
  out: ['[ 1 ]']
  tags: [_joltfailure, _failure]
  reason: 'the payload is an array'
- name: remove takes names, stars and indexes
  settings:
    spec: {"operation": "remove", "spec": {"a|@t": "", "x-*": "", "rows": {"0|2": "", "*": {"p": ""}}, "s": {"*": ""}}}
  in: '{"a":1,"@t":1,"x-":1,"x-y":1,"rows":[0,{"p":1,"q":2},2,3],"s":"text"}'
  out: '{"x-":1,"rows":[{"q":2},3],"s":"text"}'
- name: cardinality
  settings:
    spec: {"operation": "cardinality", "spec": {"a|b|c": "ONE", "*": "MANY", "r": {"@": "MANY", "*": {"v": "ONE"}}}}
  in: '{"a":[1,2],"b":[],"c":3,"d":null,"e":[1],"f":"x","r":{"v":[7]}}'
  out: '{"a":1,"b":null,"c":3,"d":[],"e":[1],"f":["x"],"r":[{"v":7}]}'
- name: cardinality of the payload
  settings:
    spec: {"operation": "cardinality", "spec": {"@": "MANY"}}
  in: '{"a":1}'
  out: ['[{"a":1}]']
- name: sort orders keys and not elements
  settings:
    spec: [{"operation": "sort"}]
  in: '{"b":[2,1,{"y":1,"x":1.0}],"a":1,"~z":1,"B":1}'
  out: '{"~z":1,"B":1,"a":1,"b":[2,1,{"x":1.0,"y":1}]}'
- name: an equal result leaves byte for byte
  settings:
    spec: [{"operation": "shift", "spec": {"*": "&"}}, {"operation": "remove", "spec": {"z": ""}}, {"operation": "sort"}]
  in: '{ "a": [1, {"b": "\u0041"}] }'
  out: '{ "a": [1, {"b": "\u0041"}] }'
- name: a failure leaves no partial result
  settings:
    spec: [{"operation": "remove", "spec": {"a": ""}}, {"operation": "shift", "spec": {"i": "[@0]"}}]
  in: '{"a":1,"i":99999999999999999999}'
  out: '{"a":1,"i":99999999999999999999,"tags":["_joltfailure"]}'
  tags: [_joltfailure, _failure]
  reason: 'operation [1]: an index would pad an array with more than the limit of 100000 nulls'
- name: a payload that is not JSON
  settings:
    spec: {"operation": "shift", "spec": {"message": "m"}}
  in: 'plain text'
  out: 'plain text'
  tags: [_joltfailure, _failure]
  reason: 'the payload is not JSON'
- name: a result that is nested too deeply
  settings:
    spec: {"operation": "shift", "spec": {"a": "x.y.z"}}
  variables: {NUMASTASH_MAX_DEPTH: 3}
  in: '{"a":[1]}'
  out: '{"a":[1],"tags":["_joltfailure"]}'
  tags: [_joltfailure, _failure]
  reason: 'NUMASTASH_MAX_DEPTH'
- name: comments and a byte order mark
  settings:
    spec: "\uFEFF// rename\r\n[{\"operation\": \"shift\", /* \"a\" */ \"spec\": {\"a\": \"http://b/\\\\*/\"}}]"
  in: '{"a":1}'
  out: '{"http://b/*/":1}'
- name: a comment beside a stray comma, and slashes that are no comment
  settings:
    spec: |
      [{"operation": "default", "spec": { // it's new
        "a": 1, b: http://shop.example/x, c: ' // ',}}]
  in: '{}'
  out: '{"a":1,"b":"http://shop.example/x","c":" // "}'
