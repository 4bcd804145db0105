- name: a value that cannot be converted costs only its event
  settings: {left: "[l]", fields: {"[a][n]": {left: l, right: r, type: integer}}}
  in: ['{"r":"x"}', '{"r":"2"}', '{"r":null}', '{"l":9007199254740993}']
  out: ['{"a":{"n":9007199254740993}}', '{"a":{"n":2}}', '{"a":{"n":null}}']
  failed: '{"r":"x","tags":["_reducefailure"]}'
  reason: 'r: "x" is not an integer'
- name: a field needs a side
  settings: {left: "[l]", fields: {n: {type: integer}}}
  refused: write a field
- name: an unknown key is refused
  settings: {left: "[l]", fields: {n: {left: a, rihgt: b}}}
  refused: rihgt
