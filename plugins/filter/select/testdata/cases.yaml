- name: names swap, nest and repeat
  settings: {fields: {a: b, b: a, "[o][x]": "[l][-1]", "[o][y]": a, n: z, gone: absent, at: "@timestamp"}}
  in: '{"a":9007199254740993,"b":1.10,"l":[1,2],"z":null,"other":1}'
  out: '{"a":1.10,"b":9007199254740993,"o":{"x":2,"y":9007199254740993},"n":null,"at":"2026-03-04T05:06:07.000Z"}'
- name: a list is of fields, not of pairs
  settings: {fields: [b, "[o][x]"]}
  in: '{"o":{"x":1,"y":2},"b":3}'
  out: '{"b":3,"o":{"x":1}}'
- name: one bare field
  settings: {fields: "[o][x]"}
  in: '{"o":{"x":1,"y":2}}'
  out: '{"o":{"x":1}}'
- name: two copies are apart
  settings: {fields: {a: o, b: o}, remove_field: ["[a][x]"]}
  in: '{"o":{"x":1}}'
  out: '{"a":{},"b":{"x":1}}'
- name: an event with none of the fields is not emptied
  settings: {fields: [a, "@timestamp"]}
  in: plain text
  out: '{"message":"plain text","tags":["_selectfailure"]}'
  tags: [_selectfailure, _failure]
  reason: none of the fields
- name: names that overlap
  settings: {fields: {a: x, "[a][b]": y, "@metadata": z}}
  refused: ["[a][b] would overwrite a", "@metadata stays"]
