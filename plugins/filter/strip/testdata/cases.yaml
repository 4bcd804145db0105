- name: DataFlow's example
  settings: {fields: [field1, field2]}
  in: '{"field1":"Hello World!   ","field2":"   Hello DataFlow!"}'
  out: '{"field1":"Hello World!","field2":"Hello DataFlow!"}'
- name: arrays, numbers and absent fields
  settings: {fields: [a, b, c]}
  in: '{"a":["\tx\r\n",1],"b":2}'
  out: '{"a":["x",1],"b":2}'
