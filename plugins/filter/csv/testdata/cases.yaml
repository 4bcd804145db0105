- name: DataFlow's example for V1
  settings: {source: message, columns: [one, two, t hree]}
  in: '{"message":"hey,foo,\"bar baz\""}'
  out: '{"message":"hey,foo,\"bar baz\"","one":"hey","two":"foo","t hree":"bar baz"}'
- name: DataFlow's example for V2
  settings: {source: message, schema: {one: string, two: string, t hree: string}}
  in: '{"message":"hey,foo,\"bar baz\""}'
  out: '{"message":"hey,foo,\"bar baz\"","one":"hey","two":"foo","t hree":"bar baz"}'
- name: DataFlow's example of types for V1
  settings: {columns: [one, two, t hree], schema: {two: integer, t hree: boolean}}
  in: '{"message":"\"wow hello world!\", 2, false"}'
  out: '{"message":"\"wow hello world!\", 2, false","one":"wow hello world!","two":2,"t hree":false}'
- name: DataFlow's example of types for V2
  settings: {schema: {one: string, two: integer, t hree: boolean}}
  in: '{"message":"\"wow hello world!\", 2, false"}'
  out: '{"message":"\"wow hello world!\", 2, false","one":"wow hello world!","two":2,"t hree":false}'
- name: empty columns, a BOM, CRLF and a quoted newline
  settings: {remove_source: true, convert: {column1: integer, column2: integer}}
  in: '{"message":"\uFEFF9007199254740993,,\"\",\"a\nb\"\r\n"}'
  out: '{"column1":9007199254740993,"column2":null,"column3":"","column4":"a\nb"}'
- name: tabs, another quote, and names with brackets
  settings: {separator: '\t', quote_char: "'", columns: ["[a][b]", "cost [EUR]"], target: message, autogenerate_column_names: false}
  in: '{"message":"''x\ty''\t2\t3"}'
  out: '{"message":{"a":{"b":"x\ty"},"cost [EUR]":"2"}}'
- name: no quotes, and no empty columns
  settings: {quote_char: '\x00', skip_empty_columns: true, remove_source: true}
  in: '"a,,b'
  out: '{"column1":"\"a","column3":"b"}'
- name: overwrite false
  settings: {columns: [a, message], overwrite: false, remove_source: true}
  in: '{"a":0,"message":"1,2"}'
  out: '{"a":0,"message":"2"}'
- name: a header is dropped
  settings: {columns: [id, name], skip_header: true}
  in: 'ID, "Name"'
  out: []
- name: an empty row is marked
  settings: {skip_empty_rows: true}
  in: '{"message":""}'
  out: '{"message":"","tags":["_csvskippedemptyfield"]}'
  tags: [_csvskippedemptyfield]
- name: what does not fit stays
  settings: {schema: {a: integer, b: float}, remove_source: true}
  in: '1.5,2'
  out: '{"message":"1.5,2","a":"1.5","b":2.0,"tags":["_csvparsefailure"]}'
  reason: 'column a: "1.5" is not an integer'
  tags: [_csvparsefailure, _failure]
- name: an open quote
  settings: {remove_source: true}
  in: 'a,"b'
  out: '{"message":"a,\"b","tags":["_csvparsefailure"]}'
  reason: 'column 2: its quote is never closed'
  tags: [_csvparsefailure, _failure]
- name: a second record is not lost
  settings: {}
  in: '{"message":"a\nb"}'
  out: '{"message":"a\nb","tags":["_csvparsefailure"]}'
  reason: 'more than one record'
  tags: [_csvparsefailure, _failure]
- name: wrong settings
  settings: {autodetect_column_names: true, skip_header: true, quote_char: ab, convert: {age: integer}}
  refused: ['CODEC to csv', 'needs COLUMNS', 'quote_char: ', 'no column "age"']
- name: a backslash before a quote
  settings: {remove_source: true}
  in: '1,"say \"hi\""'
  out: '{"column1":"1","column2":"say \"hi\""}'
- name: backslashes always escape
  settings: {remove_source: true, backslash_escapes: true}
  in: '1,"a\",\"b"'
  out: '{"column1":"1","column2":"a\",\"b"}'
- name: null values, grouped digits and a date with dots
  settings: {remove_source: true, separator: ";", null_values: [N/A], schema: {s: string, n: long, p: double, d: date}}
  in: 'N/A;n/a;1 234,50;04.03.2026'
  out: '{"s":"N/A","n":null,"p":1234.5,"d":"2026-03-04T00:00:00.000Z"}'
