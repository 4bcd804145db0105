- name: without a header, rows are numbered
  in: ['{"a":1.10,"b":{"c":[null]}}', '{"b":"x","c":null}']
  out: ['{"field":"a","row1":1.10}', '{"field":"b","row1":{"c":[null]},"row2":"x"}', '{"field":"c","row2":null}']
- name: a row without a name of its own is a failure
  settings: {header: h, name_field: name}
  in: ['{"h":1,"v":"a"}', '{"h":"1","v":"b"}', '{"h":"name","v":"c"}', '{"v":"d"}']
  out: '{"name":"v","1":"a"}'
  failed: ['{"h":"1","v":"b","tags":["_reducefailure"]}', '{"h":"name","v":"c","tags":["_reducefailure"]}', '{"v":"d","tags":["_reducefailure"]}']
  reason: column
- name: a second value for a cell does not replace the first
  settings: {header: h, value: v, group_by: g}
  in: ['{"g":1,"h":"a","v":1}', '{"g":1,"h":"a","v":2}', '{"g":1,"h":"b"}', '{"g":2,"h":"g","v":3}']
  out: '{"g":1,"a":1,"b":null}'
  failed: ['{"g":1,"h":"a","v":2,"tags":["_reducefailure"]}', '{"g":2,"h":"g","v":3,"tags":["_reducefailure"]}']
  reason: there is already a column
- name: a value needs a header
  settings: {value: v}
  refused: "value: needs header"
