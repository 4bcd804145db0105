- name: values keep their types, and the payload its bytes
  settings: {set: {a: 1, b: "%{o}", c: "#{a}x", d: {formula: "#{a} + n"}, e: "%{z}"}}
  in: '{"o": {"k":1}, "n": 2, "z": null}'
  out: '{"o": {"k":1}, "n": 2, "z": null}'
  metadata: '{"variables":{"a":1,"b":{"k":1},"c":"1x","d":3,"e":null}}'
- name: the event's variable comes before the container's
  settings: {set: {a: "new #{a}"}, add_field: {x: "#{a}, #{b}%{n}#{b}, #{unknown}, #{2} #{ #{b} #{b"}}
  variables: {VAR_a: old, VAR_b: B}
  in: '{"n":1}'
  out: '{"n":1,"x":"new old, B1B, #{unknown}, #{2} #{ B #{b"}'
- name: what an event holds is never read as a template
  settings: {set: {a: "%{s}"}, add_field: {x: "#{a}"}}
  variables: {VAR_b: B}
  in: '{"s":"#{b}"}'
  out: '{"s":"#{b}","x":"#{b}"}'
- name: an absent field is a failure
  settings: {set: {a: "%{no}"}}
  in: '{}'
  out: '{"tags":["_variablesfailure"]}'
  tags: [_variablesfailure, _failure]
  reason: "cannot set a: the event has no value for %{no}"
- name: a name that no template could read
  settings: {set: {"1st": 1}}
  refused: ['"1st" is no name']
