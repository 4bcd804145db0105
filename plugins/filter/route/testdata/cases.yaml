- name: every rule that is met labels, in order
  settings: {rules: &rules {positive: n > 0, named: name, big: n > 9}}
  in: '{"n": 10}'
  out: '{"n": 10}'
  tags: [positive, big]
- name: first stops at one
  settings: {rules: *rules, mode: first}
  in: '{"n":10}'
  out: '{"n":10}'
  tags: [positive]
- name: the rest is unmatched
  settings: {rules: *rules}
  in: '{}'
  out: '{}'
  tags: [unmatched]
- name: the default can be renamed
  settings: {rules: *rules, default: rest}
  in: plain text
  out: plain text
  tags: [rest]
- name: a rule that fails does not stop the others
  settings: {rules: *rules}
  in: '{"n":"x","name":"a"}'
  out: '{"n":"x","name":"a","tags":["_routefailure"]}'
  tags: [named, _routefailure, _failure]
  reason: "positive: cannot order"
- name: after a rule that fails, none is known to be first
  settings: {rules: *rules, mode: first}
  in: '{"n":"x","name":"a"}'
  out: '{"n":"x","name":"a","tags":["_routefailure"]}'
  tags: [_routefailure, _failure]
- name: each wrong rule is named
  settings: {rules: {a: n >, b: (n}, default: ""}
  refused: ["rules: a: column 4", "rules: b: column 3", "default: must not be empty"]
- {name: a tag cannot be empty, settings: {rules: {"": n}}, refused: the tag for n is empty}
