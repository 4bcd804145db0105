- name: sha1
  settings: {method: SHA1}
  in: '{"message":"ann"}'
  out: '{"message":"ann","fingerprint":"744cb9a9fb3d5583744ea3ece9b4d819d90bdee2"}'
- name: sha256
  settings: {method: SHA256}
  in: '{"message":"ann"}'
  out: '{"message":"ann","fingerprint":"49915e0d7d4b402e3017d010bc1c0e83cac6c797d6c16e66340fe3268693a6a1"}'
- name: sha384
  settings: {method: SHA384}
  in: '{"message":"ann"}'
  out: '{"message":"ann","fingerprint":"853ccf7ba7d9a97605024c603dd79bcc672f7386eb0b7134fdd544daca53a3cffaf53266285fd61d3a605cdd6d28d2e3"}'
- name: sha512
  settings: {method: SHA512}
  in: '{"message":"ann"}'
  out: '{"message":"ann","fingerprint":"cc4362ee6286ad0fbcb7826e7d68aaaff028a7bf167844b3b90ca3b562a5711f0de8cba9616f4bc1c11a8bb02596600ce011478d75c939a2b233c4b9b3aeaa5b"}'
- name: md5
  settings: {method: MD5}
  in: '{"message":"ann"}'
  out: '{"message":"ann","fingerprint":"7e0d7f8a5d96c24ffcc840f31bce72b2"}'
- name: an HMAC in base64
  settings: {method: sha256, key: pepper, base64encode: true}
  in: '{"message":"ann"}'
  out: '{"message":"ann","fingerprint":"YqxR3tii6Ll3xVwGmm5JQMcLKU6IWjluERMrDRI1o5A="}'
- name: the last source that is there, element by element
  settings: {method: md5, source: [a, b, c]}
  in: '{"a":0,"b":[1,null]}'
  out: '{"a":0,"b":[1,null],"fingerprint":["c4ca4238a0b923820dcc509a6f75849b","d41d8cd98f00b204e9800998ecf8427e"]}'
- name: concatenated in the order of the names
  settings: {method: md5, source: [z, b, a], concatenate_sources: true}
  in: '{"b":{"y":[1,null],"x":"é"},"a":true}'
  out: '{"b":{"y":[1,null],"x":"é"},"a":true,"fingerprint":"64399359d7ecf2874df32cb1e8652176"}'
- name: all fields
  settings: {method: md5, concatenate_all_fields: true}
  in: '{"b":2,"a":"x"}'
  out: '{"b":2,"a":"x","fingerprint":"eb0df6fb7ef048f9a4373995f72fbb4b"}'
- name: murmur3
  settings: {method: murmur3}
  in: '{"message":"hello"}'
  out: '{"message":"hello","fingerprint":613153351}'
- name: punctuation
  settings: {method: punctuation}
  in: '{"message":"a=1, é€ [x]"}'
  out: '{"message":"a=1, é€ [x]","fingerprint":"=,€[]"}'
- name: no address
  settings: {method: ipv4_network, key: 8}
  in: 'host'
  out: '{"message":"host","tags":["_fingerprintfailure"]}'
  reason: 'not an IP address'
  tags: [_fingerprintfailure, _failure]
- name: no source
  settings: {source: a, add_tag: t}
  in: '{"b": 1}'
  out: '{"b": 1}'
- name: a prefix is needed
  settings: {method: ipv4_network}
  refused: 'key: '
- name: a key that would protect nothing
  settings: {method: murmur3, key: pepper}
  refused: 'key: is not used'
- name: no source to concatenate
  settings: {source: [a, b], concatenate_sources: true, add_tag: t}
  in: '{"c": 1}'
  out: '{"c": 1}'
- name: one source of two
  settings: {source: [a, b], concatenate_sources: true, method: md5}
  in: '{"a":1}'
  out: '{"a":1,"fingerprint":"224087e1f22292f4f631c19144ac9241"}'
- name: murmur3 in base64
  settings: {method: murmur3, base64encode: true}
  in: '{"message":"hello"}'
  out: '{"message":"hello","fingerprint":"R/qLJA=="}'
- name: options that only a hash uses
  settings: {method: uuid, source: a, base64encode: true, concatenate_sources: true}
  refused: ['source: is not used', 'base64encode: is not used', 'concatenate_sources: is not used']
- name: all fields, and some
  settings: {concatenate_all_fields: true, source: a, concatenate_sources: true}
  refused: ['source: is not used', 'concatenate_sources: is not used']
- name: under ECS the target is the event's hash
  settings: {method: md5, ecs_compatibility: v1}
  in: '{"message":"a"}'
  out: '{"message":"a","event":{"hash":"0cc175b9c0f1b6a831c399e269772661"}}'
