# The examples in NHN Cloud DataFlow's manual.
- name: order
  settings: {uppercase: [fieldname], update: {fieldname: new value}}
  in: '{"fieldname":"old value"}'
  out: '{"fieldname":"NEW VALUE"}'
- name: defaults
  settings: {coerce: {fieldname: default_value}}
  in: '{"fieldname":null}'
  out: '{"fieldname":"default_value"}'
- name: rename
  settings: {rename: {fieldname: changed_fieldname}}
  in: '{"fieldname":"Hello World!"}'
  out: '{"changed_fieldname":"Hello World!"}'
- name: update
  settings: {update: &values {fieldname: "%{other_fieldname}: %{fieldname}", not_exist_fieldname: DataFlow}}
  in: '{"fieldname":"Hello World!","other_fieldname":"DataFlow"}'
  out: '{"fieldname":"DataFlow: Hello World!","other_fieldname":"DataFlow"}'
- name: replace
  settings: {replace: *values}
  in: '{"fieldname":"Hello World!","other_fieldname":"DataFlow"}'
  out: '{"fieldname":"DataFlow: Hello World!","other_fieldname":"DataFlow","not_exist_fieldname":"DataFlow"}'
- name: convert
  settings: {convert: {message1: integer, message2: boolean}}
  in: '{"message1":"1000","message2":"true"}'
  out: '{"message1":1000,"message2":true}'
- name: the types
  settings: {convert: {a: integer, b: integer_eu, c: float, d: float_eu}}
  in: '{"a":"1,000.5","b":"1.000,5","c":"1,000.5","d":"1.000,5"}'
  out: '{"a":1000,"b":1000,"c":1000.5,"d":1000.5}'
- name: gsub
  settings: {gsub: [fieldname, /, _, fieldname2, '[\\?#-]', .]}
  in: '{"fieldname":"Hello/World","fieldname2":"Hello\\?World#Test-123"}'
  out: '{"fieldname":"Hello_World","fieldname2":"Hello..World.Test.123"}'
- name: letter case
  settings: {uppercase: a, capitalize: b, lowercase: c}
  in: '{"a":"hello world","b":"hello world","c":"HELLO WORLD"}'
  out: '{"a":"HELLO WORLD","b":"Hello world","c":"hello world"}'
- name: strip
  settings: {strip: [field1, field2]}
  in: '{"field1":"Hello World!   ","field2":"   Hello DataFlow!"}'
  out: '{"field1":"Hello World!","field2":"Hello DataFlow!"}'
- name: split
  settings: {split: {fieldname: ","}}
  in: '{"fieldname":"Hello,World"}'
  out: '{"fieldname":["Hello","World"]}'
- name: join
  settings: {join: {fieldname: ","}}
  in: '{"fieldname":["Hello","World"]}'
  out: '{"fieldname":"Hello,World"}'
- name: merge
  settings: {merge: {array_data1: string_data1, string_data2: string_data1, json_data1: json_data2}}
  in: '{"array_data1":["array_data1"],"string_data1":"string_data1","string_data2":"string_data2","json_data1":{"json_field1":"json_data1"},"json_data2":{"json_field2":"json_data2"}}'
  out: '{"array_data1":["array_data1","string_data1"],"string_data1":"string_data1","string_data2":["string_data2","string_data1"],"json_data1":{"json_field1":"json_data1","json_field2":"json_data2"},"json_data2":{"json_field2":"json_data2"}}'
- name: copy
  settings: {copy: {source_field: dest_field}}
  in: '{"source_field":"Hello World!"}'
  out: '{"source_field":"Hello World!","dest_field":"Hello World!"}'
