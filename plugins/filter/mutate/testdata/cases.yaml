- name: all fourteen run in their fixed order
  settings:
    copy: {b: z}
    merge: {b: n}
    join: {b: +}
    split: {b: ","}
    strip: b
    lowercase: c
    capitalize: [b, c]
    uppercase: b
    gsub: [b, ;, ","]
    convert: {n: integer}
    replace: {c: "%{b}", n: "7"}
    update: {b: "%{b};y "}
    rename: {a: b}
    coerce: {a: x}
  in: '{"a":null}'
  out: '{"b":["X+y",7],"c":"x;y ","n":7,"z":["X+y",7]}'
- name: absent fields and nulls are left alone, and so are the bytes
  settings: {coerce: {x: v}, rename: {x: y}, update: {x: v}, convert: {x: float, n: float}, gsub: [x, a, b], strip: [x, n], split: {x: ","}, join: {x: ","}, copy: {x: y, n: y}}
  in: '{"n": null}'
  out: '{"n": null}'
- name: an empty text is not 0, and the rest still happens
  settings: {convert: {n: integer, zero: integer, list: float}, uppercase: s, remove_field: s}
  in: '{"n":"","zero":"0","list":["1","x",null,"2"],"s":"a"}'
  out: '{"n":"","zero":0,"list":[1.0,"x",null,2.0],"s":"A","tags":["_mutate_error"]}'
  tags: &failed [_mutate_error, _failure]
  reason: 'convert n: "" is not an integer; convert list: element 1: "x" is not a float'
- name: a default stands in for what cannot be converted
  settings: {convert: {a: integer, b: float, c: boolean, d: integer}, convert_default: 0}
  in: '{"a":"abc","b":"","c":"maybe","d":" 5 "}'
  out: '{"a":0,"b":0.0,"c":false,"d":5}'
- name: a rename or copy that fails loses nothing
  settings: {rename: {a: "[s][x]", "[l][0]": "[l][5]", b: "%{bad}"}, copy: {a: "[s][y]"}}
  in: '{"a":1,"l":[1,2],"b":2,"s":"t","bad":""}'
  out: '{"a":1,"l":[1,2],"b":2,"s":"t","bad":"","tags":["_mutate_error"]}'
  tags: *failed
  reason: "rename a: cannot set [s][x]"
- name: a field can move into itself, out of itself and onto itself
  settings: {rename: {host: "[host][name]", "[o][v]": o, same: "[same]"}}
  in: '{"same":0,"host":"h","o":{"v":1}}'
  out: '{"same":0,"o":1,"host":{"name":"h"}}'
- name: names can be templates, and can be in @metadata
  settings: {rename: {"%{k}": "[@metadata][%{k}]"}, replace: {"was_%{k}": "y"}}
  in: '{"k":"a","a":1}'
  out: '{"k":"a","was_a":"y"}'
  metadata: '{"a":1}'
- name: the event time can be copied
  settings: {copy: {"@timestamp": at}}
  in: '{}'
  out: '{"at":"2026-03-04T05:06:07.000Z"}'
- name: a copy is deep
  settings: {copy: {a: b}, add_field: {"[b][y]": "2"}}
  in: '{"a":{"x":1}}'
  out: '{"a":{"x":1},"b":{"x":1,"y":"2"}}'
- name: letter case beyond ASCII
  settings: {uppercase: a, capitalize: b, lowercase: c}
  in: '{"a":["straße",1],"b":["éCOLE Été",""],"c":"AÑO"}'
  out: '{"a":["STRASSE",1],"b":["École été",""],"c":"año"}'
- name: split as Ruby does
  settings: {split: {a: ",", b: " ", c: "", d: ",", e: .}}
  in: '{"a":",x,,y,,","b":" x \t y ","c":"añ","d":"","e":"1.2"}'
  out: '{"a":["","x","","y"],"b":["x","y"],"c":["a","ñ"],"d":[],"e":["1","2"]}'
- name: join flattens
  settings: {join: {a: "-"}}
  in: '{"a":[1.10,[true,"x"],null,{"k":1}]}'
  out: '{"a":"1.10-true-x--{\"k\":1}"}'
- name: merge takes several fields, itself too
  settings: {merge: {a: [b, a], new: o, o: missing}}
  in: '{"a":[1],"b":2,"o":{"k":1}}'
  out: '{"a":[1,2,1,2],"b":2,"o":{"k":1},"new":{"k":1}}'
- name: an object does not merge with a string
  settings: {merge: {o: s}}
  in: '{"o":{},"s":"x"}'
  out: '{"o":{},"s":"x","tags":["_mutate_error"]}'
  tags: *failed
  reason: "merge o: it is an object, and s is a string"
- name: gsub has captures and look-around
  settings: {gsub: [a, '(\w+)@(\w+)', '\2/\1', a, '(?<=/)a', ""]}
  in: '{"a":["ann@host",5]}'
  out: '{"a":["host/nn",5]}'
- name: an event's text stays text in a pattern and a replacement
  settings: {gsub: [a, "%{p}", "<%{r}%{empty}>", b, x, 'dom\%{n}', b, "%{empty}", "!"], remove_field: [p, r, n, empty]}
  in: '{"a":"a.( ab(","b":"x","p":"a.(","r":"\\0","n":"0","empty":""}'
  out: '{"a":"<\\0> ab(","b":"dom\\0"}'
- name: a placeholder without a value matches itself
  settings: {gsub: [a, "%{user}", "-"]}
  in: '{"a":"by %{user}"}'
  out: '{"a":"by -"}'
- name: wrong settings are named together
  settings: {convert: {a: int}, gsub: [a, (, b], rename: [a]}
  refused: ['convert: a: "int" is not one of', "gsub: ", "rename: a list that stands for a map needs pairs"]
- {name: gsub goes in threes, settings: {gsub: [a, b]}, refused: has 2 items}
- name: the default must fit the types
  settings: {convert: {a: integer}, convert_default: none}
  refused: 'convert_default: for a: "none" is not an integer'
- name: null values
  settings: {convert: {n: integer}, null_values: ["-"]}
  in: '{"n":"-"}'
  out: '{"n":null}'
- name: too many pieces
  settings: {split: {message: ","}}
  variables: {NUMASTASH_MAX_VALUES: 3}
  in: 'a,,,b'
  out: '{"message":"a,,,b","tags":["_mutate_error"]}'
  reason: 'NUMASTASH_MAX_VALUES'
  tags: [_mutate_error, _failure]
- name: lenient booleans leave other values, and numbers still fail
  settings: {convert: {a: boolean, n: integer}, lenient_booleans: true}
  in: '{"a":["yes","maybe"],"n":"x"}'
  out: '{"a":[true,"maybe"],"n":"x","tags":["_mutate_error"]}'
  tags: [_mutate_error, _failure]
  reason: convert n
- name: fields can be parts of a pattern and of its replacement
  settings: {gsub: [t, "%{p}", "%{r}"], gsub_quotes_fields: false}
  in: '{"t":"ab","p":"(a)(.)","r":"\\2\\1"}'
  out: '{"t":"ba","p":"(a)(.)","r":"\\2\\1"}'
