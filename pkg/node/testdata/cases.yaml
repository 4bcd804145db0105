- name: the common options apply in Logstash's order
  settings:
    add_field: {"copy_%{kind}": "%{old}", list: [a, b], kind: more}
    remove_field: [old]
    add_tag: ["was-%{old}", gone]
    remove_tag: [gone, earlier]
  in: '{"kind":"k","old":1,"tags":["earlier","kept"]}'
  out: '{"kind":["k","more"],"tags":["kept","was-%{old}"],"copy_k":"1","list":["a","b"]}'
  tags: ["was-%{old}"]
- name: a failure is tagged, has its reason without the secret, and gets no common option
  settings: {password: hunter2, add_tag: ok, id: login}
  in: '{"do":"fail"}'
  out: '{"do":"fail","tags":["_obeyfailure"]}'
  tags: [_obeyfailure, _failure]
  reason: 'login: denied for "${password}"'
- name: the failure tag can be renamed
  settings: {tag_on_failure: [one, two]}
  in: '{"do":"fail"}'
  out: '{"do":"fail","tags":["one","two"]}'
  tags: [one, two, _failure]
- name: without failure tags a failure is not marked
  settings: {tag_on_failure: []}
  in: '{"do": "fail"}'
  out: '{"do": "fail"}'
  reason: denied
- name: a failure can be dropped
  settings: {on_failure: Drop}
  in: '{"do":"fail"}'
  out: []
- name: a skipped event is neither success nor failure
  settings: {add_tag: ok, on_failure: drop}
  in: '{"do": "skip"}'
  out: '{"do": "skip"}'
- name: a panic is a failure
  settings: {}
  in: '{"do":"panic"}'
  out: '{"do":"panic","tags":["_obeyfailure"]}'
  tags: [_obeyfailure, _failure]
  reason: "panic: a bug"
- name: each derived event gets the common options
  settings: {add_tag: ok}
  variables: {NUMASTASH_MAX_OUTPUTS: 3}
  in: '{"do":"triple"}'
  out: ['{"tags":["ok"]}', '{"tags":["ok"]}', '{"tags":["ok"]}']
  tags: [ok]
- name: past the limit of outputs only the input goes on
  settings: {}
  variables: {NUMASTASH_MAX_OUTPUTS: 2}
  in: '{"do":"triple"}'
  out: '{"do":"triple","tags":["_obeyfailure"]}'
  tags: [_obeyfailure, _failure]
  reason: the limit is 2 (NUMASTASH_MAX_OUTPUTS)
- name: a field is not added over another value
  settings: {add_field: {"[a][b]": x}}
  in: '{"a":1}'
  out: '{"a":1,"tags":["_obeyfailure"]}'
  tags: [_obeyfailure, _failure]
  reason: "add_field: cannot set [a][b]"
- name: text becomes an object once it is changed
  settings: {add_tag: ok}
  in: plain text
  out: '{"message":"plain text","tags":["ok"]}'
  tags: [ok]
