- name: skips, padding, empty and nested fields
  settings: {mapping: {message: "<%{[a][b]->} %{} %{?x},%{c},%{message}"}}
  in: '<1   2 3,,4,5'
  out: '{"message":"4,5","a":{"b":"1"},"c":""}'
- name: appending in order
  settings: {mapping: {message: "%{+t/2}|%{t}-%{+t/1}"}, remove_field: message}
  in: 'a|b-c'
  out: '{"t":"b-c a"}'
- name: names from the text
  settings: {mapping: {message: "%{&k}:%{?k};%{&j}"}, remove_field: message}
  in: '{"j":"n","message":"1:a[0];2"}'
  out: '{"j":"n","a[0]":"1","n":"2"}'
- name: one mapping reads another
  settings: {mapping: {message: "%{message}/%{a}", a: "%{a}.%{b}"}, convert_datatype: {a: int, b: float}}
  in: 'x/01.2'
  out: '{"message":"x","a":1,"b":2.0}'
- name: a missing delimiter sets nothing
  settings: {mapping: {message: "%{a} %{b}:%{c}"}}
  in: 'x y'
  out: '{"message":"x y","tags":["_dissectfailure"]}'
  reason: '":" does not follow %{b}'
  tags: [_dissectfailure, _failure]
- name: another start
  settings: {mapping: {message: "[%{a}]"}}
  in: 'x[y]'
  out: '{"message":"x[y]","tags":["_dissectfailure"]}'
  reason: 'does not start with "["'
  tags: [_dissectfailure, _failure]
- name: an absent field
  settings: {mapping: {m: "%{a}"}, add_tag: x}
  in: '{"b": 1}'
  out: '{"b": 1}'
- name: a conversion that fails
  settings: {convert_datatype: {a: int}}
  in: '{"a":"x"}'
  out: '{"a":"x","tags":["_dataconversionuncoercible_a_int","_dissectfailure"]}'
  reason: 'not an integer'
  tags: [_dataconversionuncoercible_a_int, _dissectfailure, _failure]
- name: wrong patterns
  settings: {mapping: {a: "%{x}%{y}", b: "%{+&x}", c: plain, d: "%{x"}}
  refused: ['delimiter between', 'one of', 'no key', 'never closed']
- name: null values
  settings: {convert_datatype: {n: int}, null_values: ["-"]}
  in: '{"n":"-"}'
  out: '{"n":null}'
