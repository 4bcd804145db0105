- name: a column's least, greatest and mean value
  settings: {fields: {a: min, b: MAX, c: avg, d: {formula: "a + c"}, e: {value: min}}}
  in: ['{"a":"10","b":"x","c":0.1,"d":0,"e":0}', '{"a":null,"b":""}', '{"a":9,"b":"y","c":"0.2","d":0,"e":0}']
  out: ['{"a":"10","b":"x","c":0.1,"d":0,"e":0}', '{"a":9,"b":"y","c":0.15,"d":9.15,"e":"min"}', '{"a":9,"b":"y","c":"0.2","d":0,"e":0}']
- name: linear follows the neighbours, and regression all values
  settings: {fields: {l: linear, r: regression}}
  in: ['{}', '{"l":10,"r":10}', '{}', '{"l":20,"r":20}', '{"l":60,"r":60}', '{}']
  out: ['{"l":5,"r":-10}', '{"l":10,"r":10}', '{"l":15,"r":20}', '{"l":20,"r":20}', '{"l":60,"r":60}', '{"l":100,"r":65}']
- name: each series is filled from its own rows, in order
  settings: {fields: {v: linear}, along: x, group_by: s}
  in: ['{"s":1,"x":3,"v":1}', '{"s":2,"x":0}', '{"s":1,"x":1}', '{"s":1,"x":0,"v":0}', '{"s":2,"x":5,"v":7}']
  out: ['{"s":1,"x":0,"v":0}', '{"s":1,"x":1,"v":0.3333333333333333}', '{"s":1,"x":3,"v":1}', '{"s":2,"x":0,"v":7}', '{"s":2,"x":5,"v":7}']
- name: a column without a value is a failure
  settings: {fields: {a: 0, v: avg}}
  in: '{"v":null}'
  out: []
  failed: '{"v":null,"tags":["_reducefailure"]}'
  reason: no row of its series has a value
- name: so is a gap with nothing before it
  settings: {fields: {v: previous}}
  in: ['{}', '{"v":[1]}', '{}']
  out: ['{"v":[1]}', '{"v":[1]}']
  failed: '{"tags":["_reducefailure"]}'
  reason: no earlier row
- name: a value that is no number does not spoil its column
  settings: {fields: {v: avg}}
  in: ['{"v":"n/a"}', '{"v":2}', '{}']
  out: ['{"v":2}', '{"v":2}']
  failed: '{"v":"n/a","tags":["_reducefailure"]}'
  reason: "v: it is not a number"
