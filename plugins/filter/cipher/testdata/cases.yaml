- name: DataFlow's example, with what OpenSSL encrypts
  settings: {mode: decrypt, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=, iv_random_length: 16, source: message, target: decrypted_message}
  in: '{"message":"MDEyMzQ1Njc4OWFiY2RlZnib4AB/Uv/hEOOAijLNR5rZc67za58sm25wtjqo6T9u"}'
  out: '{"message":"MDEyMzQ1Njc4OWFiY2RlZnib4AB/Uv/hEOOAijLNR5rZc67za58sm25wtjqo6T9u","decrypted_message":"this is plain message"}'
- name: another key
  settings: {mode: decrypt, key: a2tra2tra2tra2tra2tra2tra2tra2tra2tra2tra2s=}
  in: '{"message":"MDEyMzQ1Njc4OWFiY2RlZnib4AB/Uv/hEOOAijLNR5rZc67za58sm25wtjqo6T9u"}'
  out: '{"message":"MDEyMzQ1Njc4OWFiY2RlZnib4AB/Uv/hEOOAijLNR5rZc67za58sm25wtjqo6T9u","tags":["_cipherfiltererror"]}'
  reason: 'another key'
  tags: [_cipherfiltererror, _failure]
- name: too short
  settings: {mode: decrypt, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=}
  in: '{"message":"AAAA"}'
  out: '{"message":"AAAA","tags":["_cipherfiltererror"]}'
  reason: 'damaged'
  tags: [_cipherfiltererror, _failure]
- name: an optional field
  settings: {mode: encrypt, optional: true, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=, source: pin}
  in: '{"message": "no pin"}'
  out: '{"message":"no pin"}'
- name: a target that cannot be set
  settings: {mode: encrypt, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=, source: pin, target: "[a][b]"}
  in: '{"a":1,"pin":1234}'
  sealed: true
  reason: 'cannot set'
  tags: [_cipherfiltererror, _failure]
- name: a target that is there
  settings: {mode: encrypt, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=, source: pin, target: a, overwrite: false}
  in: '{"a":1,"pin":1234}'
  sealed: true
  reason: 'already there'
  tags: [_cipherfiltererror, _failure]
- name: a failed ADD_FIELD does not keep the plain value
  settings: {mode: encrypt, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=, source: pin, target: "[@metadata][x]", remove_field: pin, add_field: {"[a][b]": c}}
  in: '{"a":1,"pin":1234}'
  sealed: true
  reason: 'add_field'
  tags: [_cipherfiltererror, _failure]
- name: broken JSON
  settings: {mode: encrypt, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=, source: pin}
  in: '{"pin":1234'
  sealed: true
  reason: 'it is absent'
  tags: [_cipherfiltererror, _failure]
- name: an array
  settings: {mode: encrypt, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=, source: pin}
  in: '[{"pin":1234}]'
  sealed: true
  reason: 'it is absent'
  tags: [_cipherfiltererror, _failure]
- name: deep JSON
  settings: {mode: encrypt, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=, source: pin}
  in: '{"pin":1234,"a":[[1]]}'
  sealed: true
  reason: 'nested too deeply'
  variables: {NUMASTASH_MAX_DEPTH: 2}
  tags: [_cipherfiltererror, _failure]
- name: a part
  settings: {mode: encrypt, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=, source: pin}
  in: '{"oversize":{"id":"00000000000000000000000000000000","index":0,"count":2},"data":"MTIzNA=="}'
  sealed: true
  reason: 'only a piece'
  tags: [_cipherfiltererror, _failure]
- name: no key
  settings: {mode: encrypt}
  refused: 'key: set either'
- name: a short key and a wrong IV
  settings: {mode: encrypt, key: c2hvcnQ=, iv_random_length: 8}
  refused: ['32 bytes', 'must be 16']
- name: half of a manager
  settings: {mode: encrypt, appkey: abcd, api_version: "1.2"}
  refused: ['key_id: ', 'key_version: ', 'access_key_id: ']
- name: a row with surplus cells
  settings: {mode: encrypt, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=, source: "pin"}
  in: '{"name":"Lee","pin":"Ann","column3":"1234","tags":["_csvparsefailure"]}'
  sealed: true
  reason: 'a parser has failed'
  tags: [_cipherfiltererror, _failure]
- name: an object that is still text
  settings: {mode: encrypt, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=, source: "[user][pin]"}
  in: '{"user":"{\"pin\":1234}"}'
  sealed: true
  reason: 'parse that first'
  tags: [_cipherfiltererror, _failure]
- name: a failure that moves no value
  settings: {mode: encrypt, optional: true, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=, source: "pin"}
  in: '{"at":"never","tags":["web","_dateparsefailure"]}'
  out: '{"at":"never","tags":["web","_dateparsefailure"]}'
- name: a required field
  settings: {mode: encrypt, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=, source: pin}
  in: '{"message":"pin 1234"}'
  sealed: true
  reason: 'it is absent'
  tags: [_cipherfiltererror, _failure]
- name: decrypting finds every letter case too
  settings: {mode: decrypt, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=, source: pin}
  in: '{"PIN":"MDEyMzQ1Njc4OWFiY2RlZnib4AB/Uv/hEOOAijLNR5rZc67za58sm25wtjqo6T9u"}'
  out: '{"PIN":"this is plain message"}'
- name: nothing can be sealed without the key
  settings: {mode: encrypt, appkey: abcd, key_id: k, key_version: 1, key_timeout: 1}
  refused: 'key_timeout: is only for decrypting'
- name: with a target, a source in another letter case stays encrypted
  settings: {mode: decrypt, key: AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=, source: pin, target: t}
  in: '{"PIN":"MDEyMzQ1Njc4OWFiY2RlZnib4AB/Uv/hEOOAijLNR5rZc67za58sm25wtjqo6T9u"}'
  out: '{"PIN":"MDEyMzQ1Njc4OWFiY2RlZnib4AB/Uv/hEOOAijLNR5rZc67za58sm25wtjqo6T9u","t":"this is plain message"}'
