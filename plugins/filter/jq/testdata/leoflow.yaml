# What the examples in Leoflow's README do. Its fetch example is in fetch_test.go.
- name: the pipeline's expression
  settings:
    debug: "true"
    mode: map
    expression: |
      {
        "external_id": (.Data.id | tostring),
        "new_field": "This is a new field"
      }
  in: '{"Data":{"id":9007199254740993}}'
  out: '{"external_id":"9007199254740993","new_field":"This is a new field"}'
- name: one result
  settings: {expression: '.field1 = "new_value"', timeout: 5s}
  in: '{"field1": "value1", "field2": "value2"}'
  out: '{"field1":"new_value","field2":"value2"}'
- name: several results
  settings: {expression: '.[]', timeout: 1m}
  in: '[{"field": "value1"}, {"field": "value2"}]'
  out: ['{"field":"value1"}', '{"field":"value2"}']
- name: tag mode
  settings: {mode: tag, expression: 'if .data % 2 == 0 then "even" else "odd" end'}
  in: '{"data": 1}'
  out: '{"data": 1}'
  tags: [odd]
