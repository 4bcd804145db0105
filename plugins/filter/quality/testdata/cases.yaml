- name: a good event keeps its bytes
  settings: {rules: [{field: a, not_null: true, min: 0, max: 0}, {field: absent, min: 1, format: email, one_of: [x]}]}
  in: '{ "a": 0 }'
  out: '{ "a": 0 }'
- name: discard
  settings: {rules: [{field: a, not_null: true, action: Discard}]}
  in: '{"a":""}'
  out: []
- name: a later rule sees a fix
  settings: {rules: [{field: a, not_null: true, action: fix, with: {formula: b * 2}}, {field: a, max: 5, action: ignore}]}
  in: '{"b":3}'
  out: '{"b":3,"a":6}'
  metadata: '{"quality":["a is missing","a is not in the range -∞ to 5"]}'
- name: by default a flaw is a failure, and all are named
  settings: {rules: [{field: a, min: 1}, {field: b, pattern: "x+"}, {field: c, not_null: true, action: fix, with: "#{no}"}]}
  in: '{"a":[2],"b":"xx\n"}'
  out: '{"a":[2],"b":"xx\n","tags":["_qualityfailure"]}'
  tags: [_qualityfailure, _failure]
  reason: "field a: it is not in the range 1 to ∞; field b: it does not match the pattern; field c: the event has no value for #{no}"
- name: wrong rules
  settings:
    rules:
      - {not_null: true}
      - {field: a}
      - {field: a, min: 2, max: 1}
      - {field: a, min: low, format: zip, pattern: "a)(b", one_of: [], acton: fix}
      - {field: a, min: 1, action: fix}
      - {field: a, min: 1, action: drop}
      - a
  refused: ["rule 1: it needs a field", "rule 2: it needs a check", min not above max, neither a number, '"zip" is not one of date', "rule 4: pattern: ",
    the list is empty, '"acton" is not one of action', fix and with go together, the action "drop", "rule 7: write a list of maps"]
- name: values parted by commas are not taken for one
  settings: {rules: [{field: a, one_of: "on,off", action: discard}]}
  refused: ["write a list, [on,off]"]
