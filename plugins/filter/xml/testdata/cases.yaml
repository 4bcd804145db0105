- name: Logstash's shape
  settings: {target: d, remove_field: message}
  in: <r k="v"><a>1</a><b u="kg"> 2 </b><a> 3 </a><e/><w> </w><k>x<![CDATA[<]]>&#233;</k></r>
  out: '{"d":{"k":["v","x<é"],"a":["1"," 3 "],"b":[{"u":"kg","content":"2"}]}}'
- name: no arrays, and empty elements
  settings: {target: d, force_array: false, suppress_empty: false, remove_field: message}
  in: <r>x<a>1</a><!-- c -->y<e/></r>
  out: '{"d":{"a":"1","e":{},"content":"xy"}}'
- {name: forced content, settings: {target: d, force_content: true, remove_field: message}, in: <r><a>1</a></r>, out: '{"d":{"a":[{"content":"1"}]}}'}
- name: Informatica's note
  settings: {force_array: false, remove_field: message, parse_options: strict}
  in: <note><to>You</to><from>Me</from><heading>Message</heading><body>Happy Coding</body></note>
  out: '{"to":"You","from":"Me","heading":"Message","body":"Happy Coding"}'
- {name: the text stays, settings: {}, in: <!-- c --><r>1</r>, out: '{"message":"<!-- c --><r>1</r>","content":"1"}'}
- {name: tags are added, settings: {source: x, remove_field: x}, in: '{"x":["<r><tags>b</tags></r>"],"tags":["a"]}', out: '{"tags":["a","b"]}'}
- name: namespaces
  settings: {target: d, remove_field: message}
  in: &spaced <p:r xmlns:p="urn:p" xmlns="urn:d" p:k="v"><p:a>1</p:a><a>2</a></p:r>
  out: '{"d":{"xmlns:p":"urn:p","xmlns":"urn:d","p:k":"v","a":["1","2"]}}'
- name: namespaces removed
  settings: {target: d, remove_namespaces: true, xpath: {"/q:r/a/text()": t}, remove_field: message}
  in: *spaced
  out: '{"d":{"k":"v","a":["1","2"]},"t":["1","2"]}'
- {name: prefixes as written, settings: {xpath: {"//p:a/text()": p, "//a/text()": d}, remove_field: message}, in: *spaced, out: '{"p":["1"],"d":["2"]}'}
- name: prefixes by URI
  settings: {xpath: {"/x:r/y:a/text()": d, "/x:r/@x:k": k}, namespaces: {x: "urn:p", y: "urn:d"}, remove_field: message}
  in: *spaced
  out: '{"d":["2"],"k":["v"]}'
- name: kinds of result
  settings: {xpath: [//a, a, "//a/text()", t, "count(//a)", n, "count(//a) div 2", h, "boolean(//z)", b, //z, z, "name(/*)", s], force_array: false, remove_field: message}
  in: <r><a k="1"> x &amp; <![CDATA[y]]><e/></a></r>
  out: '{"a":"<a k=\"1\"> x &amp; y<e/></a>","t":" x & y","n":1,"h":0.5,"b":false,"s":"r"}'
- {name: results are added, settings: {xpath: {//@k: k}, remove_field: message}, in: '{"k":0,"message":"<r k=\"1\"/>"}', out: '{"k":[0,"1"]}'}
- {name: not stored, settings: {target: d, store_xml: false}, in: <r>1</r>, out: <r>1</r>}
- {name: stored beside XPath, settings: {xpath: {//@k: x}, store_xml: true, remove_field: message}, in: <r k="1"/>, out: '{"k":"1","x":["1"]}'}
- name: a JSON string is not decoded again
  settings: {target: message}
  in: '{"message":"<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><r>é</r>"}'
  out: '{"message":"é"}'
- {name: absent, settings: {source: x}, in: '{"a": 1}', out: '{"a": 1}'}
- {name: malformed, settings: {}, in: <r>, out: '{"message":"<r>","tags":["_xmlparsefailure"]}', tags: &failed [_xmlparsefailure, _failure], reason: <r> is not closed}
- {name: no text, settings: {}, in: '{"message":1}', out: '{"message":1,"tags":["_xmlparsefailure"]}', tags: *failed, reason: not a text}
- name: results that outgrow the limit
  settings: {xpath: {//*: all}}
  variables: {NUMASTASH_MAX_RECORD_BYTES: "20"}
  in: <a><a><a/></a></a>
  out: '{"message":"<a><a><a/></a></a>","tags":["_xmlparsefailure"]}'
  tags: *failed
  reason: NUMASTASH_MAX_RECORD_BYTES
- {name: wrong paths, settings: {xpath: {"//a[": a, "//q:a": b}, namespaces: {p: "urn:p"}}, refused: ['"//a[" is not', '"//q:a" is not']}
- {name: namespaces twice, settings: {namespaces: {p: "urn:p"}, remove_namespaces: true}, refused: is not used with}
- {name: an element with the source's name outlives the text, settings: {remove_source: true}, in: <r><message>hi</message></r>, out: '{"message":["hi"]}'}
- {name: so does an XPath's result, settings: {remove_source: true, xpath: {/r/@a: message}}, in: <r a="1"/>, out: '{"message":["1"]}'}
- name: the text stays if the document finds no place
  settings: {remove_source: true, target: "[n][d]"}
  in: '{"n":1,"message":"<r/>"}'
  out: '{"n":1,"message":"<r/>","tags":["_xmlparsefailure"]}'
  tags: [_xmlparsefailure, _failure]
  reason: cannot set
- {name: nothing would be left, settings: {remove_source: true, store_xml: false}, refused: would leave nothing}
- name: XML 1.1
  settings: {remove_source: true}
  in: '<?xml version="1.1" encoding="UTF-8"?><a b="1"/>'
  out: '{"b":"1"}'
- name: too many elements
  variables: {NUMASTASH_MAX_VALUES: "3"}
  in: '<a><b/><b/><b/></a>'
  out: '{"message":"<a><b/><b/><b/></a>","tags":["_xmlparsefailure"]}'
  tags: [_xmlparsefailure, _failure]
  reason: NUMASTASH_MAX_VALUES
