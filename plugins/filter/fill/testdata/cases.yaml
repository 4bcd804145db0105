- name: absent, null and empty are missing, and nothing else is
  settings: {fields: {a: 1.50, b: none, c: false, d: 1, e: 1, f: 1, g: 1, h: "7"}}
  in: '{"b":null,"c":"","d":0,"e":false,"f":[],"g":" "}'
  out: '{"b":"none","c":false,"d":0,"e":false,"f":[],"g":" ","a":1.50,"h":"7"}'
- name: a whole event keeps its bytes
  settings: {fields: {a: 1}}
  in: '{ "a": 2 }'
  out: '{ "a": 2 }'
- name: templates, variables and literal values
  settings: {fields: {a: "%{n}", b: "n=%{n}", c: {variable: site}, d: {value: "%{n}"}, "[e][f]": {value: [1]}}}
  variables: {VAR_site: oslo}
  in: '{"n":5}'
  out: '{"n":5,"a":5,"b":"n=5","c":"oslo","d":"%{n}","e":{"f":[1]}}'
- name: formulas are exact
  settings:
    fields:
      a: {formula: "0.1 + 0.2"}
      b: {formula: "big + 1"}
      c: {formula: "1 / 3 * 3"}
      d: {formula: "2 + 3*-[o][x y] - 8/2/2"}
      e: {formula: "(a - 1) * #{rate}"}
      f: {formula: "1 / 3"}
      g: {formula: "1e-20 * 1e-20"}
  variables: {VAR_rate: "1.5"}
  in: '{"big":9007199254740993,"o":{"x y":" 4 "}}'
  out: '{"big":9007199254740993,"o":{"x y":" 4 "},"a":0.3,"b":9007199254740994,"c":1,"d":-12,"e":-1.05,"f":0.3333333333333333,"g":0.0000000000000000000000000000000000000001}'
- name: a field that cannot be filled does not stop the others
  settings: {fields: {a: {formula: 1 / z}, b: {formula: s + 1}, c: {formula: no + 1}, d: "#{no}", e: {formula: h * 2}, f: 1}}
  in: '{"z":0,"s":"x","h":1e999999}'
  out: '{"z":0,"s":"x","h":1e999999,"f":1,"tags":["_fillfailure"]}'
  tags: [_fillfailure, _failure]
  reason: "a: the formula divides by zero; cannot fill b: s is not a number; cannot fill c: no has no value; cannot fill d: the event has no value for #{no}; cannot fill e: h: written out"
- name: wrong methods
  settings: {fields: {a: {formula: "1 % 2"}, b: {formula: "(1 +"}, c: {formular: "1"}, d: {variable: "a b"}, e: {formula: "(1"}}}
  refused: ['needs one of + - * / at "% 2"', ends where it needs a number, "c: write a constant", no name of a variable, needs a )]
- name: a method of the reducer is not taken for a word
  settings: {fields: {a: avg}}
  refused: [avg needs a whole column]
