- name: the methods, with RFC 4231's second HMAC
  settings: {key: Jefe, fields: {a: redact, b: {with: ""}, c: HASH, d: {keep_first: 1, keep_last: 2, with: x}, e: {pattern: '\d(\d)', with: '#\1'}}}
  in: '{"a":{"x":1},"b":true,"c":"what do ya want for nothing?","d":"张三丰先生","e":"12 and 34"}'
  out: '{"a":"***","b":"","c":"5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843","d":"张xx先生","e":"#2 and #4"}'
- name: short values, arrays and missing values
  settings: {fields: {a: {keep_last: 4}, b: redact, c: redact, d: {optional: true}}}
  in: '{"a":[1234,["12345"],null],"b":null,"c":"","d2":1}'
  out: '{"a":["****",["*2345"],null],"b":null,"c":"","d2":1}'
- name: the first of two equal keys does not slip through
  settings: {fields: {a: redact}}
  in: '{"a":"secret","a":null}'
  out: '{"a":null}'
- name: nor does the payload's own @metadata
  settings: {fields: {"[@metadata][a]": redact}}
  in: '{"@metadata":{"a":"secret","b":1}}'
  out: '{"@metadata":{"b":1}}'
  metadata: '{"a":"***"}'
- name: plain text
  settings: {fields: {message: {pattern: '\d'}}}
  in: pin 1
  out: '{"message":"pin ***"}'
- name: an absent field is a failure, and the others go
  settings: {fields: {phone1: redact, phone2: {keep_last: 1}}}
  in: '{"phone2":"secret","id":1}'
  out: '{"id":1,"tags":["_maskfailure"]}'
  tags: &failed [_maskfailure, _failure]
  reason: "cannot mask phone1: it is absent"
- name: a misspelt name withholds the payload
  settings: {fields: {emial: redact}}
  in: '{"users":[{"email":"secret"}]}'
  out: &withheld '{"tags":["_maskfailure"]}'
  tags: *failed
  reason: much the same name
- name: so does another letter case of an optional field
  settings: {fields: {ssn: {optional: true}}}
  in: '{"SSN":"secret"}'
  out: *withheld
  tags: *failed
- name: and inside an object
  settings: {fields: {"[user][ssn]": {optional: true}}}
  in: '{"User":{"SSN":"secret"}}'
  out: *withheld
  tags: *failed
- name: and a dotted name for a path
  settings: {fields: {"[user][ssn]": {optional: true}}}
  in: '{"user.ssn":"secret"}'
  out: *withheld
  tags: *failed
- name: and a path for a dotted name
  settings: {fields: {user.ssn: {optional: true}}}
  in: '{"user":{"ssn":"secret"}}'
  out: *withheld
  tags: *failed
- name: and spaces and punctuation
  settings: {fields: {card_no: {optional: true}}}
  in: '{"Card No. ":"secret"}'
  out: *withheld
  tags: *failed
- name: but not a spelling that has a rule of its own
  settings: {fields: {card_no: {optional: true}, cardNo: {optional: true}}}
  in: '{"cardNo":"secret","card":1,"card_no_type":2}'
  out: '{"cardNo":"***","card":1,"card_no_type":2}'
- name: and JSON that was not read
  settings: {fields: {ssn: {optional: true}}}
  in: '{"ssn":"secret"'
  out: *withheld
  tags: *failed
- name: part of an object cannot be kept
  settings: {fields: {a: {keep_last: 9}}}
  in: '{"a":[{"x":"secret"}]}'
  out: *withheld
  tags: *failed
  reason: it is an object
- name: wrong rules
  settings: {fields: {a: blur, b: hash, c: {keep_last: -1}, d: {pattern: "("}, e: {pattern: x, keep_last: 1}, f: {keep_lst: 1}, g: {method: hash, with: x}}}
  refused: [neither redact nor hash, "key: is required for hash", below 0, "fields: d: ", only one of, '"keep_lst" is not one of', hash takes no with]
