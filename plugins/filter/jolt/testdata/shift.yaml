- name: digits and the order of a moved object are kept
  settings:
    spec: {"operation": "shift", "spec": {"a": "x.y", "n": "n"}}
  in: '{"n":1.10,"a":{"z":9007199254740993,"b":1e2},"rest":1}'
  out: '{"x":{"y":{"z":9007199254740993,"b":1e2}},"n":1.10}'
- name: no match gives null
  settings:
    spec: {"operation": "shift", "spec": {"a": "b"}}
  in: '{"c":1}'
  out: 'null'
- name: null leaves a key out
  settings:
    spec: {"operation": "shift", "spec": {"secret": null, "*": "&"}}
  in: '{"a":null,"secret":1,"":2}'
  out: '{"a":null,"":2}'
- name: names go in the order of the spec
  settings:
    spec: {"operation": "shift", "spec": {"b|a": "all"}}
  in: '{"a":1,"b":2}'
  out: '{"all":[2,1]}'
- name: names that a star could match go in the order of the data
  settings:
    spec: {"operation": "shift", "spec": {"b|a": "all", "*": "all"}}
  in: '{"a":1,"c":3,"b":2}'
  out: '{"all":[1,3,2]}'
- name: the most specific key wins
  settings:
    spec: {"operation": "shift", "spec": {"*": "any", "t-*": "one", "t-a*": "longer", "*-*": "two", "t-x-y": "name"}}
  in: '{"t-x-y":1,"t-ab":2,"t-":3}'
  out: '{"name":1,"two":2,"any":3}'
- name: the longer of two keys with one star wins
  settings:
    spec: {"operation": "shift", "spec": {"t*": "short", "ta*": "long"}}
  in: '{"tab":1,"ta":2}'
  out: '{"long":1,"short":2}'
- name: stars take little, but something
  settings:
    spec: {"operation": "shift", "spec": {"*-*-*": "&(0,1).&(0,2).&(0,3)", "é**": "&(0,1)_&(0,2)"}}
  in: '{"--a-b-c":1,"a--":2,"éüxy":3}'
  out: '{"-":{"a":{"b-c":1}},"ü_xy":3}'
- name: a star that alternatives share
  settings:
    spec: {"operation": "shift", "spec": {"in-*|out-*": {"n": "&(1,1).&1"}}}
  in: '{"in-a":{"n":1},"out-a":{"n":2}}'
  out: '{"a":{"in-a":1,"out-a":2}}'
- name: a key that repeats one above
  settings:
    spec: {"operation": "shift", "spec": {"*": {"&-id": "ids.&1", "*": "rest[]"}}}
  in: '{"u":{"v-id":1,"u-id":2}}'
  out: '{"rest":[1],"ids":{"u":2}}'
- name: an array as the payload
  settings:
    spec: {"operation": "shift", "spec": {"*": {"id": "[&1].key"}}}
  in: '[{"id":1},{},{"id":3}]'
  out: ['[{"key":1},null,{"key":3}]']
- name: a text as the payload
  settings:
    spec: {"operation": "shift", "spec": {"@": "value", "on": {"#yes": "lit"}}}
  in: '"on"'
  out: '{"value":"on","lit":"yes"}'
- name: an element as the payload
  settings:
    spec: {"operation": "shift", "spec": {"rows": {"1": ""}}}
  in: '{"rows":[4,5]}'
  out: '5'
- name: keys and values become rows
  settings:
    spec: {"operation": "shift", "spec": {"*": {"$": "[#2].k", "@": "[#2].v"}}}
  in: '{"a":1,"b":[2]}'
  out: ['[{"k":"a","v":1},{"k":"b","v":[2]}]']
- name: only matches are counted
  settings:
    spec: {"operation": "shift", "spec": {"x*": {"@": "[#2]"}}}
  in: '{"a":1,"xa":2,"b":3,"xb":4}'
  out: ['[2,4]']
- name: rows become keys and values
  settings:
    spec: {"operation": "shift", "spec": {"*": {"@v": "@k"}}}
  in: '[{"k":"a","v":1},{"k":1.50,"v":2},{"k":true,"v":3},{"k":null,"v":4},{"k":"e"}]'
  out: '{"a":1,"1.50":2,"true":3}'
- name: rows are chosen by a value
  settings:
    spec: {"operation": "shift", "spec": {"*": {"paid": {"true": {"@(2,id)": "paid[]"}, "*": {"@2": "open[]"}}}}}
  in: '[{"id":1,"paid":true},{"id":2,"paid":0},{"id":3,"paid":null}]'
  out: '{"paid":[1],"open":[{"id":2,"paid":0}]}'
- name: keys below a lookup
  settings:
    spec: {"operation": "shift", "spec": {"use": {"*": {"@(2,sets.&)": {"*": "&1.&"}}}}}
  in: '{"use":"b","sets":{"a":{"x":1},"b":{"y":2}}}'
  out: '{"b":{"y":2}}'
- name: an index from the data
  settings:
    spec: {"operation": "shift", "spec": {"*": {"v": "[@(1,i)]"}}}
  in: '[{"i":2,"v":"c"},{"i":"0","v":"a"},{"i":-1,"v":"x"},{"i":"no","v":"x"},{"i":1.0,"v":"b"}]'
  out: ['["a","b","c"]']
- name: two copies are independent
  settings:
    spec: {"operation": "shift", "spec": {"a": ["x", "y"], "b": "x"}}
  in: '{"a":[1],"b":2}'
  out: '{"x":[1,2],"y":[1]}'
- name: escapes
  settings:
    spec: {"operation": "shift", "spec": {"\\@t": "a\\.b.\\@t", "x\\|\\*": "\\&", "C:\\dir": "dir", "#a\\|b": "text"}}
  in: '{"@t":1,"x|*":2,"x|y":3,"C:\\dir":4}'
  out: '{"text":"a|b","a.b":{"@t":1},"&":2,"dir":4}'
- name: a value in the way fails the event
  settings:
    spec: {"operation": "shift", "spec": {"a": "x", "b": "x.y"}}
  in: '{"a":1,"b":2}'
  out: '{"a":1,"b":2,"tags":["_joltfailure"]}'
  tags: [_joltfailure, _failure]
  reason: 'operation [0]: cannot write to "x.y": it needs an object where a number was written'
