- name: quotes, brackets, escapes and noise
  settings: {target: message}
  in: '{"message":"noise a = 1 b=''x y'' c=<p q> d=\"s\\\" t\" e=u\\ v f=\"\" g=(open h=\"C:\\\"\r\n"}'
  out: '{"message":{"a":"1","b":"x y","c":"p q","d":"s\\\" t","e":"u\\ v","g":"(open","h":"C:\\"}}'
- name: strict, with empty values and no brackets
  settings: {target: message, whitespace: strict, allow_empty_values: true, include_brackets: false}
  in: '{"message":"a= b=[2] c =3"}'
  out: '{"message":{"a":"","b":"[2]"}}'
- name: an empty value does not take the next pair
  settings: {target: message}
  in: '{"message":"IN=eth0 OUT= MAC=aa:bb A=  B= C=3 d= 4 e= \"x=y\" f = g=5 u= /q?a=1"}'
  out: '{"message":{"IN":"eth0","MAC":"aa:bb","C":"3","d":"4","e":"x=y","f":"g=5","u":"/q?a=1"}}'
- name: sets of characters
  settings: {target: message, field_split: "、&", value_split: ":="}
  in: '{"message":"이름:안、b=1=2&&c d =3"}'
  out: '{"message":{"이름":"안","b":"1=2","c d":"3"}}'
- name: patterns
  settings: {target: message, field_split_pattern: ', (?=\w+->)', value_split_pattern: '->'}
  in: '{"message":"é->x, y, b->2"}'
  out: '{"message":{"é":"x, y","b":"2"}}'
- name: cleaning comes before choosing
  settings: {target: message, trim_key: '_', remove_char_key: '\-', transform_key: lowercase, trim_value: '\[\]!', remove_char_value: '0-9', transform_value: capitalize, include_keys: [ab, c], exclude_keys: c, prefix: p_}
  in: '{"message":"_A-B_=!x1Y! c=1 d=2"}'
  out: '{"message":{"p_ab":"Xy"}}'
- name: an array, without repeats, with defaults
  settings: {target: message, allow_duplicate_values: false, default_keys: {a: 0, z: [1]}}
  in: '{"message":["a=12 a=1","a=12"]}'
  out: '{"message":{"a":["12","1"],"z":[1]}}'
- name: recursion
  settings: {target: message, recursive: true}
  in: '{"message":"a=(b=1 c=[d=2]) e=3"}'
  out: '{"message":{"a":{"b":"1","c":{"d":"2"}},"e":"3"}}'
- name: no pair is no success
  settings: {add_tag: x}
  in: 'just words'
  out: 'just words'
- name: tags are kept, and keys are names
  settings: {remove_field: message}
  in: '{"tags":["t"],"message":"tags=u a[0]=1"}'
  out: '{"tags":["t","u"],"a[0]":"1"}'
- name: recursion has a limit
  settings: {recursive: true}
  in: 'a=b=c=d=e'
  out: '{"message":"a=b=c=d=e","tags":["_kv_filter_error"]}'
  reason: 'NUMASTASH_MAX_DEPTH'
  variables: {NUMASTASH_MAX_DEPTH: 2}
  tags: [_kv_filter_error, _failure]
- name: a slow pattern
  settings: {field_split_pattern: '(x+x+)+\1[yz]', timeout_millis: 20}
  in: 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-y'
  out: '{"message":"xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-y","tags":["_kv_filter_timeout"]}'
  reason: 'out of time'
  tags: [_kv_filter_timeout, _failure]
- name: wrong settings
  settings: {value_split: "", field_split_pattern: "(", trim_key: "a]b"}
  refused: ['value_split: ', 'field_split_pattern: ', 'trim_key: ']
- name: characters that a class would take for operators
  settings: {field_split: "^,", value_split: ":-=", trim_key: "[ab]", trim_value: "^ ", remove_char_key: "a&&b", remove_char_value: " -_"}
  refused: ['field_split: "^," has two readings', 'value_split: ', 'trim_key: ', 'trim_value: ', 'remove_char_key: ', 'remove_char_value: ']
- name: the same characters, made plain
  settings: {field_split: '\^,', value_split: ':\-=', trim_value: '_^-', remove_char_key: '[^a-z]', remove_char_value: '\x00-\x1f', remove_field: message}
  in: 'a1:_x;y^b-2,C_c=3'
  out: '{"a":"x;y","b":"2","c":"3"}'
- name: too many pairs
  settings: {recursive: true}
  variables: {NUMASTASH_MAX_VALUES: 3}
  in: 'a=b=1 c=d=2'
  out: '{"message":"a=b=1 c=d=2","tags":["_kv_filter_error"]}'
  reason: 'NUMASTASH_MAX_VALUES'
  tags: [_kv_filter_error, _failure]
