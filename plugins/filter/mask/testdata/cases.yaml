- name: the methods, with RFC 4231's second HMAC
  settings: {key: Jefe, fields: {a: redact, b: {with: ""}, c: HASH, d: {keep_first: 1, keep_last: 2, with: x}, e: {pattern: '\d(\d)', with: '#\1'}}}
  in: '{"a":{"x":1},"b":true,"c":"what do ya want for nothing?","d":"张三丰先生","e":"12 and 34"}'
  out: '{"a":"***","b":"","c":"5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843","d":"张xx先生","e":"#2 and #4"}'
- name: short values, arrays and missing values
  settings: {key: k, fields: {a: {keep_last: 4}, b: redact, c: redact, d: {optional: true}}}
  in: '{"a":[1234,["12345"],null],"b":null,"c":"","d2":1}'
  out: '{"a":["****",["*2345"],null],"b":null,"c":"","d2":1}'
- name: the first of two equal keys does not slip through
  settings: {key: k, fields: {a: redact}}
  in: '{"a":"secret","a":null}'
  out: '{"a":null}'
- name: nor does the payload's own @metadata
  settings: {key: k, fields: {"[@metadata][a]": redact}}
  in: '{"@metadata":{"a":"secret","b":1}}'
  out: '{"@metadata":{"a":"***","b":1}}'
- name: plain text, for a rule on message
  settings: {key: k, fields: {message: {pattern: '\d'}}}
  in: pin 1
  out: '{"message":"pin ***"}'
- name: every letter case
  settings: {key: k, fields: {"[user][ssn]": redact}}
  in: '{"User":{"SSN":"secret","ssn":"other"}}'
  out: '{"User":{"SSN":"***","ssn":"***"}}'
- name: each element of an array on the way, or the one that is named
  settings: {key: k, fields: {"[users][pin]": redact, "[list][-1]": redact}}
  in: '{"users":[{"id":1},[{"pin":1234}]],"list":["a","b"]}'
  out: '{"users":[{"id":1},[{"pin":"***"}]],"list":["a","***"]}'
- name: copies in texts, numbers and names
  settings: {key: k, fields: {card: {keep_last: 4}}}
  in: '{"message":"no4111111111111111 paid","card":"4111111111111111","a":[4111111111111111],"4111111111111111":1}'
  out: '{"message":"no*** paid","card":"************1111","a":["***"],"***":1}'
- name: copies that are escaped, or in another letter case
  settings: {key: k, fields: {name: redact}}
  in: '{"name":"Zoë \"Z\" O/N","json":"Zo\\u00EB \\\"Z\\\" O\\/N","csv":"Zoë \"\"Z\"\" O/N","url":"Zo%c3%ab+%22Z%22+O%2FN","xml":"zoë &quot;z&quot; o/n"}'
  out: '{"name":"***","json":"***","csv":"***","url":"***","xml":"***"}'
- name: copies as other programs escape them
  settings: {key: k, fields: {pw: redact}}
  in: '{"pw":"É''s & 😀@x","go":"É''s \\u0026 😀@x","python":"\\u00c9''s & \\ud83d\\ude00@x","js":"%C3%89''s%20%26%20%F0%9F%98%80%40x","xml":"<a>&#201;''s &amp; 😀@x</a>","lower":"é''s & 😀@x"}'
  out: '{"pw":"***","go":"***","python":"***","js":"***","xml":"<a>***</a>","lower":"***"}'
- name: a value that looks escaped, and one that is part of another
  settings: {key: k, fields: {pw: redact, name: redact, email: redact}}
  in: '{"pw":"a+%41\\n","name":"nancy","email":"nancy@x.example","message":"a+%41\\\\n CORP\\nancy nancy%40x.example"}'
  out: '{"pw":"***","name":"***","email":"***","message":"*** CORP\\*** ***"}'
- name: names that become equal are numbered
  settings: {key: k, fields: {ids: redact}}
  in: '{"ids":["11111111","22222222","33333333"],"by":{"11111111":1,"22222222":2,"33333333":3}}'
  out: '{"ids":"***","by":{"***":1,"***2":2,"***3":3}}'
- name: a plus is no space
  settings: {key: k, fields: {blood: redact}}
  in: '{"blood":"A+","message":"a donor with A+"}'
  out: '{"blood":"***","message":"a donor with ***"}'
- name: numbers whose zeros a parser has dropped
  settings: {key: k, fields: {pin: redact, pay: redact}}
  in: '{"pin":12345,"pay":850.5,"message":"pin=0012345 pay=850.50","bytes":9123456}'
  out: '{"pin":"***","pay":"***","message":"pin=00*** pay=***0","bytes":9123456}'
- name: a PIN that is the year, and a dash for no user
  settings: {key: k, fields: {pin: redact, user: redact}}
  in: '{"pin":2026,"user":"-","@timestamp":"2026-01-01T00:00:00Z","message":"- GET /a-b"}'
  out: '{"pin":"***","user":"***","@timestamp":"2026-01-01T00:00:00Z","message":"- GET /a-b"}'
- name: a short value is a copy only as a word, and a very short one only in the message
  settings: {key: k, fields: {name: redact, age: redact}}
  in: '{"name":"Ann","age":42,"message":"Ann, 42, annual 420","note":"by Ann","id":42,"ann":1}'
  out: '{"name":"***","age":"***","message":"***, ***, annual 420","note":"by ***","id":42,"ann":1}'
- name: what a pattern leaves is searched too
  settings: {key: k, fields: {name: redact, note: {pattern: '\d'}}}
  in: '{"name":"Ann","note":"Ann 1"}'
  out: '{"name":"***","note":"*** ***"}'
- name: an absent field, beside one with much the same name
  settings: {key: k, fields: {card: redact, phone: redact}}
  in: '{"cart":"full","phone":"secret"}'
  sealed: true
  tags: &failed [_maskfailure, _failure]
  reason: "cannot mask card: it is absent"
- name: an optional field, and a tag that only looks like a failure
  settings: {key: k, fields: {card: {optional: true}}}
  in: '{"cart":"full","tags":["_failover","_dateparsefailure"]}'
  out: '{"cart":"full","tags":["_failover","_dateparsefailure"]}'
- name: JSON that was not read
  settings: {key: k, fields: {ssn: {optional: true}}}
  in: '{"ssn":"secret"'
  sealed: true
  tags: *failed
  reason: not a JSON object
- name: an object that is still text
  settings: {key: k, fields: {"[user][pin]": {optional: true}}}
  in: '{"user":"{\"pin\":1234}"}'
  sealed: true
  tags: *failed
  reason: parse that first
- name: part of an object cannot be kept
  settings: {key: k, fields: {a: {keep_last: 9}}}
  in: '{"a":[{"x":"secret"}]}'
  sealed: true
  tags: *failed
  reason: it is an object
- name: without a key a failure is dropped
  settings: {on_failure: drop, fields: {a: redact}}
  in: '{"b":"secret"}'
  out: []
- name: but only on request
  settings: {on_failure: tag, fields: {a: redact}}
  refused: "key: is required to seal"
- name: one field twice
  settings: {key: k, fields: {ssn: redact, SSN: hash}}
  refused: SSN has two rules
- name: wrong rules
  settings: {fields: {a: blur, b: hash, c: {keep_last: -1}, d: {pattern: "("}, e: {pattern: x, keep_last: 1}, f: {keep_lst: 1}, g: {method: hash, with: x}}}
  refused: [neither redact nor hash, "key: is required for hash", below 0, "fields: d: ", only one of, '"keep_lst" is not one of', hash takes no with]
- name: a dotted name does not let the nested field pass
  settings: {key: k, fields: {user.ssn: {optional: true}}}
  in: '{"user":{"SSN":"000-12-3456"}}'
  sealed: true
  tags: *failed
  reason: 'write [user][ssn]'
- name: a dotted name whose field is absent either way
  settings: {key: k, fields: {user.ssn: {optional: true}}}
  in: '{"user":"ann"}'
  out: '{"user":"ann"}'
- name: an address is no copy within another one
  settings: {key: for-the-test, fields: {ip: redact}}
  in: '{"ip":"10.0.0.1","to":"10.0.0.15","via":"110.0.0.1","from":"10.0.0.1:80","id":"10.0.0.154321"}'
  out: '{"ip":"***","to":"10.0.0.15","via":"110.0.0.1","from":"***:80","id":"***54321"}'
