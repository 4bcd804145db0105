- name: modify-overwrite-beta
  settings:
    spec: {"operation": "modify-overwrite-beta", "spec": {"set|null|new": 0}}
  in: '{"set":1,"null":null}'
  out: '{"set":0,"null":0,"new":0}'
- name: modify-default
  settings:
    spec: {"operation": "modify-default", "spec": {"set|null|new": 0}}
  in: '{"set":1,"null":null}'
  out: '{"set":1,"null":0,"new":0}'
- name: modify-define-beta
  settings:
    spec: {"operation": "modify-define-beta", "spec": {"set|null|new": 0}}
  in: '{"set":1,"null":null}'
  out: '{"set":1,"null":null,"new":0}'
- name: prefixes and the suffix
  settings:
    spec: {"operation": "modify-define", "spec": {"+a": 0, "~b": 0, "+c?": 0, "+d?": 0, "\\_id": 0, "why\\?": 0}}
  in: '{"a":1,"b":null,"d":null}'
  out: '{"a":0,"b":0,"d":0,"_id":0,"why?":0}'
- name: containers are made for names and indexes, not for a star
  settings:
    spec: {"operation": "modify-overwrite", "spec": {"o": {"k": {}}, "l": {"[1]": []}, "s": {"*": 1}, "n": {"k": 1}}}
  in: '{"n":5}'
  out: '{"n":5,"o":{"k":{}},"l":[null,[]]}'
- name: define tells a null from padding
  settings:
    spec: {"operation": "modify-define", "spec": {"[3]": null, "*": "gap"}}
  in: '[null,1]'
  out: ['[null,1,"gap",null]']
- name: later keys see earlier results, as copies
  settings:
    spec: {"operation": "modify-overwrite", "spec": {"b": "@(1,a)", "a": {"n": 2}, "c": "@(1,b.n)", "d": "@(1,none)"}}
  in: '{"a":{"n":1}}'
  out: '{"a":{"n":2},"b":{"n":1},"c":1}'
- name: the context
  settings:
    spec: {"operation": "modify-overwrite", "spec": {"*": {"name": ["^names.@(1,code)", "unknown"], "rank": "^ranks[&1]"}}}
    context: {names: {fr: France}, ranks: [1.50]}
  in: '[{"code":"fr"},{"code":"xx"}]'
  out: ['[{"code":"fr","name":"France","rank":1.50},{"code":"xx","name":"unknown"}]']
- name: an unknown function with a stand-in
  settings:
    spec: {"operation": "modify-overwrite", "spec": {"a": ["=titleCase", "=toUpper"]}}
  in: '{"a":"x"}'
  out: '{"a":"X"}'
- name: a sum that overflows
  settings:
    spec: {"operation": "modify-overwrite", "spec": {"a": "=longSum"}}
  in: '{"a":[9223372036854775807,1]}'
  out: '{"a":[9223372036854775807,1],"tags":["_joltfailure"]}'
  tags: [_joltfailure, _failure]
  reason: 'range of 64-bit numbers'
- name: a difference that overflows
  settings:
    spec: {"operation": "modify-overwrite", "spec": {"a": "=longSubtract"}}
  in: '{"a":[0,-9223372036854775808]}'
  out: '{"a":[0,-9223372036854775808],"tags":["_joltfailure"]}'
  tags: [_joltfailure, _failure]
  reason: 'range of 64-bit numbers'
- name: a quotient that overflows
  settings:
    spec: {"operation": "modify-overwrite", "spec": {"a": "=divide"}}
  in: '{"a":[1e300,1e-300]}'
  out: '{"a":[1e300,1e-300],"tags":["_joltfailure"]}'
  tags: [_joltfailure, _failure]
  reason: 'range of 64-bit numbers'
- name: a wrong pattern from the data
  settings:
    spec: {"operation": "modify-overwrite", "spec": {"a": "=split"}}
  in: '{"a":["(","x"]}'
  out: '{"a":["(","x"],"tags":["_joltfailure"]}'
  tags: [_joltfailure, _failure]
  reason: 'the separator of split is a regular expression'
