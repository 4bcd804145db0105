- name: sums are exact, and keep their decimal places
  settings: {group_by: g, fields: {sum: sum(v), avg: avg(v)}}
  in: ['{"g":1,"v":0.1}', '{"g":1,"v":0.20}', '{"g":2,"v":9007199254740993}', '{"g":2,"v":9223372036854775807}', '{"g":3,"v":1e2}', '{"g":3,"v":-2.5E-1}',
       '{"g":4,"v":1}', '{"g":4,"v":0}', '{"g":4,"v":0}']
  out: ['{"g":1,"sum":0.30,"avg":0.15}', '{"g":2,"sum":9232379236109516800,"avg":4616189618054758400}', '{"g":3,"sum":99.75,"avg":49.875}',
        '{"g":4,"sum":1,"avg":0.3333333333333333}']
- name: a CSV file's texts are numbers, and its blanks are null
  settings: {fields: {n: "COUNT(*)", values: count(v), sum: "Sum( v )", min: min(v), max: max(v)}}
  in: ['{"v":"9"}', '{"v":" 10 "}', '{"v":""}', '{"v":null}', '{}']
  out: '{"n":5,"values":2,"sum":19,"min":"9","max":" 10 "}'
- name: without a value there is null
  settings: {fields: {c: count(v), d: count_distinct(v), s: sum(v), a: avg(v), m: min(v), f: first(v)}}
  in: '{}'
  out: '{"c":0,"d":0,"s":null,"a":null,"m":null,"f":null}'
- name: groups come in order; null and absent are one, and so are equal numbers
  settings: {group_by: "[a][b]", fields: {n: count()}}
  in: ['{"a":{"b":"x"}}', '{"a":{"b":10}}', '{"a":{"b":1.0}}', '{"a":{"b":"1"}}', '{"a":{"b":null}}', '{"a":{"b":1}}', '{}', '{"a":{"b":[1]}}', '{"a":{"b":true}}']
  out: ['{"a":{"b":null},"n":2}', '{"a":{"b":true},"n":1}', '{"a":{"b":1},"n":2}', '{"a":{"b":"1"},"n":1}', '{"a":{"b":10},"n":1}', '{"a":{"b":"x"},"n":1}', '{"a":{"b":[1]},"n":1}']
- name: two group fields do not run together
  settings: {group_by: [a, b]}
  in: ['{"a":"x:","b":"y"}', '{"a":"x","b":":y"}']
  out: ['{"a":"x","b":":y"}', '{"a":"x:","b":"y"}']
- name: an event that one function cannot use counts for none, and makes no group
  settings: {group_by: g, fields: {n: count(), sum: sum(v)}}
  in: ['{"g":1,"v":2}', '{"g":1,"v":"1,5"}', '{"g":2,"v":true}']
  out: '{"g":1,"n":1,"sum":2}'
  failed: ['{"g":1,"v":"1,5","tags":["_reducefailure"]}', '{"g":2,"v":true,"tags":["_reducefailure"]}']
  reason: v is not a number
- name: a number that would make a sum slow
  settings: {fields: {sum: sum(v)}}
  in: ['{"v":1e999999999}', '{"v":1e-999999999}', '{"v":1}']
  out: '{"sum":1}'
  failed: ['{"v":1e999999999,"tags":["_reducefailure"]}', '{"v":1e-999999999,"tags":["_reducefailure"]}']
  reason: 1100 digits
- name: first and last follow the event time
  settings: {fields: {first: first(v), last: last(v)}}
  in: ['{}', '{"v":{"a":1}}', '{"v":2}', '{"v":"z"}', '{"v":null}']
  out: '{"first":{"a":1},"last":"z"}'
- name: or SORT_BY
  settings: {fields: {first: first(v), last: last(v)}, sort_by: -n}
  in: ['{"n":1,"v":"a"}', '{"n":2,"v":"b"}', '{"n":2,"v":"c"}', '{"n":1,"v":"d"}']
  out: '{"first":"b","last":"d"}'
- name: the window's end, and the common options
  settings: {fields: {n: count()}, time: end, add_field: {text: "%{n} events"}, add_tag: counted}
  in: ['{}', '{}']
  out: '{"@timestamp":"2026-03-04T05:06:09.000Z","n":2,"text":"2 events","tags":["counted"]}'
  tags: [counted]
- name: cycles of records, with the time of each one's last event
  settings: {group_by: g, fields: {sum: sum(v)}, every: 2, time: end, time_field: to}
  in: ['{"g":"b","v":1}', '{"g":"a","v":2}', '{"g":"b","v":"x"}', '{"g":"b","v":4}', '{"g":"b","v":8}']
  out: ['{"to":"2026-03-04T05:06:08.000Z","g":"a","sum":2}', '{"to":"2026-03-04T05:06:10.000Z","g":"b","sum":5}', '{"to":"2026-03-04T05:06:11.000Z","g":"b","sum":8}']
  failed: '{"g":"b","v":"x","tags":["_reducefailure"]}'
- name: a group that does not fit
  settings: {group_by: g, fields: {n: count()}, max_held_bytes: 10}
  in: '{"g":1}'
  out: []
  failed: '{"g":1,"tags":["_reducefailure"]}'
  reason: the limit of 10 bytes

- {name: nothing to do, settings: {}, refused: must be set}
- {name: an unknown function, settings: {fields: {m: median(v)}}, refused: "the functions are avg, count,"}
- {name: a sum of nothing, settings: {fields: {m: sum()}}, refused: must name one field}
- {name: a formula, settings: {fields: {m: sum(a*b)}}, refused: must name one field}
- {name: SQL's distinct, settings: {fields: {m: count(distinct a)}}, refused: count_distinct(user)}
- {name: one name twice, settings: {group_by: "[a][b]", fields: {a: count()}}, refused: cannot have both}
- {name: an order that nothing uses, settings: {fields: {n: count()}, sort_by: a}, refused: "only first, last and"}
- {name: a field for no time, settings: {fields: {n: count()}, time_field: a}, refused: "time_field: needs"}
