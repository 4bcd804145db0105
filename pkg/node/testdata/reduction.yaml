- name: events come in order, and leave byte for byte
  in: ['{"n": 1}', 'text', '{"n": 3}', '{"n": 4}']
  out: ['{"n": 1}', 'text', '{"n": 3}', '{"n": 4}']
- name: a rejected event does not spoil its window, and gets no common option
  settings: {add_tag: seen}
  in: ['{"do":"reject"}', '{}']
  out: '{"tags":["seen"]}'
  tags: [seen]
  failed: '{"do":"reject","tags":["_reducefailure"]}'
  reason: "echo: it was asked to"
- name: after a panic all inputs go on once, and no result
  settings: {add_field: {a: b}, tag_on_failure: oops}
  in: ['{}', '{"do":"reject"}', '{"do":"panic"}']
  out: []
  failed: ['{"tags":["oops"]}', '{"do":"reject","tags":["oops"]}', '{"do":"panic","tags":["oops"]}']
  reason: "panic: a bug"
- name: or are dropped
  settings: {on_failure: drop}
  in: ['{}', '{"do":"fail"}']
  out: []
- name: past the limit all inputs go on, though each session alone would fit
  settings: {max_held_bytes: 1000}
  in: ['{"n":1}', '{"n":2}', '{"n":3}', '{"n":4}', '{"n":5}']
  out: []
  failed: ['{"n":1,"tags":["_reducefailure"]}', '{"n":2,"tags":["_reducefailure"]}', '{"n":3,"tags":["_reducefailure"]}',
           '{"n":4,"tags":["_reducefailure"]}', '{"n":5,"tags":["_reducefailure"]}']
  reason: the limit of 1000 bytes
- name: what a source could not read is no row
  in: ['{"failure":{},"tags":["_sourcefailure"]}', '{"message":"{","tags":["_jsonparsefailure"]}', '{"tags":["_csvparsefailure"]}', '{}']
  out: '{}'
  failed: ['{"failure":{},"tags":["_sourcefailure","_reducefailure"]}', '{"message":"{","tags":["_jsonparsefailure","_reducefailure"]}',
           '{"tags":["_csvparsefailure","_reducefailure"]}']
  reason: could not be read
- name: nor is what is nested too deeply
  variables: {NUMASTASH_MAX_DEPTH: "2"}
  in: ['{"a":[[1]]}', '{}']
  out: '{}'
  failed: '{"message":"{\"a\":[[1]]}","tags":["_reducefailure"]}'
  reason: NUMASTASH_MAX_DEPTH
