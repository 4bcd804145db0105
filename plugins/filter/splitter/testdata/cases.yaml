- {name: "Informatica: a code and a message", settings: {by: sequence}, in: "E42,disk full", out: [E42, disk full]}
- {name: a line each by default, settings: {}, in: "\uFEFFa\r\n\r\nb\nc\rd", out: [a, b, c, d]}
- {name: runs of lines, settings: {lines: 2}, in: "\na\r\nb\r\n\nc\n\nd\ne\n\n", out: ["a\r\nb", "c\n\nd", e]}
- {name: only empty lines, settings: {}, in: "\r\n\n", out: []}
- {name: lines of JSON keep their bytes, settings: {}, in: "{\"a\": 1}\n{\"a\": 2.50}\n", out: ['{"a": 1}', '{"a": 2.50}']}
- {name: one line of JSON, settings: {}, in: "{\"a\": 1}\n", out: ['{"a": 1}']}
- {name: an escaped sequence, settings: {sequence: '\x00é\t'}, in: "a\0é\t\0é\tb\0", out: [a, "b\0"]}
- {name: runs of bytes, settings: {bytes: 2}, in: abcde, out: [ab, cd, e]}
- {name: a tag does not wrap a piece, settings: {sequence: ";", add_tag: t}, in: "a;b", out: [a, b], tags: [t]}
- {name: a piece that is an object takes fields, settings: {add_field: {n: x}}, in: "{\"a\":1}\nb", out: ['{"a":1,"n":"x"}', '{"message":"b","n":"x"}']}
- name: an object is not cut
  settings: {sequence: ","}
  in: '{"message":"a,b"}'
  out: '{"message":"a,b","tags":["_splitterfailure"]}'
  tags: &failed [_splitterfailure, _failure]
  reason: codec raw
- {name: nor is its end cut off, settings: {sequence: "}"}, in: '{"a":1}', out: '{"a":1,"tags":["_splitterfailure"]}', tags: *failed, reason: codec raw}
- {name: too many pieces, settings: {bytes: 1}, variables: {NUMASTASH_MAX_OUTPUTS: "2"}, in: abc, out: abc, tags: *failed, reason: NUMASTASH_MAX_OUTPUTS}

- name: "Informatica: the path is $ by default"
  settings: {format: json}
  in: "\uFEFF[{\"z\":1.10,\"a\":9007199254740993},\r\n[1], \"x\", null]"
  out: ['{"z":1.10,"a":9007199254740993}', "[1]", '"x"', "null"]
- {name: a path, settings: {format: json, jsonpath: "$.a[-1]['b c']"}, in: '{"a":[0,{"b c":[{"n":1},{"n":2}]}]}', out: ['{"n":1}', '{"n":2}']}
- {name: a filter, settings: {format: json, jsonpath: "$.a[?@.n > 1]"}, in: '{"a":[{"n":1},{"n":2}]}', out: '{"n":2}'}
- name: matches inside one another are apart
  settings: {format: json, jsonpath: $..a, add_field: {n: x}}
  in: '{"a":{"a":{}}}'
  out: ['{"a":{},"n":"x"}', '{"n":"x"}']
- {name: an empty array, settings: {format: json, jsonpath: $.a}, in: '{"a":[]}', out: []}
- {name: "Informatica: not found", settings: {format: json, jsonpath: $.a}, in: "[1]", out: ["[1]"], tags: *failed, reason: nothing at $.a}
- {name: "Informatica: no array", settings: {format: json}, in: '{"a":1}', out: '{"a":1,"tags":["_splitterfailure"]}', tags: *failed, reason: "$ is an object, not an array"}
- {name: not JSON, settings: {format: json}, in: "[1,", out: ["[1,"], tags: *failed, reason: not JSON}
- name: matches that outgrow the limit
  settings: {format: json, jsonpath: "$..*"}
  variables: {NUMASTASH_MAX_RECORD_BYTES: "20"}
  in: "[[[[[[1]]]]]]"
  out: ["[[[[[[1]]]]]]"]
  tags: *failed
  reason: NUMASTASH_MAX_RECORD_BYTES

- name: "Informatica: children"
  settings: {format: xml}
  in: "<?xml version='1.0'?>\r\n<!-- c --><r>\r\n <a k='1'>x &amp; <![CDATA[</a>]]></a>\r\n <b/></r>"
  out: ["<a k='1'>x &amp; <![CDATA[</a>]]></a>", <b/>]
- {name: "Informatica: descendants", settings: {format: xml, depth: 2}, in: <r><a><a><a/></a></a><b/><c><d>1</d></c></r>, out: [<a><a/></a>, <d>1</d>]}
- name: inherited namespaces
  settings: {format: xml, depth: 2}
  in: <r xmlns="urn:r" xmlns:p='a&amp;"b'><g xmlns:p="urn:g"><p:a/><b xmlns="urn:b"/></g><g xmlns=""><c p:k="1"/></g></r>
  out: ['<p:a xmlns="urn:r" xmlns:p="urn:g"/>', '<b xmlns:p="urn:g" xmlns="urn:b"/>', '<c xmlns:p="a&amp;&#34;b" p:k="1"/>']
- {name: a piece needs no DOCTYPE, settings: {format: xml}, in: '<!DOCTYPE r [<!ENTITY co "A &amp; B">]><r><a>&co;</a></r>', out: <a>A &amp; B</a>}
- {name: no piece of a broken document, settings: {format: xml}, in: <r><a/><b></r>, out: <r><a/><b></r>, tags: *failed, reason: <b> is closed by </r>}
- {name: nothing at that depth, settings: {format: xml, depth: 2}, in: <r><a>1</a></r>, out: <r><a>1</a></r>, tags: *failed, reason: no element at depth 2}
- {name: XML in a field, settings: {format: xml}, in: '{"message":"<r/>"}', out: '{"message":"<r/>","tags":["_splitterfailure"]}', tags: *failed, reason: codec raw}
- name: namespaces that outgrow the limit
  settings: {format: xml}
  variables: {NUMASTASH_MAX_RECORD_BYTES: "50"}
  in: &wide <r xmlns="urn:long"><a/><a/><a/></r>
  out: *wide
  tags: *failed
  reason: NUMASTASH_MAX_RECORD_BYTES

- {name: another format's option, settings: {jsonpath: $.a, depth: 2}, refused: [to be json, to be xml]}
- {name: two ways, settings: {lines: 2, sequence: ;}, refused: not used when splitting by lines}
- {name: no size, settings: {by: bytes}, refused: is required}
- {name: wrong values, settings: {format: json, by: lines, jsonpath: items, sequence: '\q'}, refused: [format binary, not a JSONPath, no escape]}
