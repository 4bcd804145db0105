- name: values are bound with their types
  settings: {connection_string: "sqlite::memory:", statement: "SELECT :a AS a, :b AS b, :A AS c, :n AS n, #{site} AS s, ':a' AS q /* %{x} */", optional: n, target: "[x][y]"}
  variables: {VAR_site: "' OR 1"}
  in: '{"a":9007199254740993,"b":1.5,"A":"x"}'
  out: '{"a":9007199254740993,"b":1.5,"A":"x","x":{"y":[{"a":9007199254740993,"b":1.5,"c":"x","n":null,"s":"'' OR 1","q":":a"}]}}'
- name: an absent field
  settings: {connection_string: "sqlite::memory:", statement: "SELECT :a"}
  in: '{}'
  out: &failed '{"tags":["_sqlfailure"]}'
  tags: &tags [_sqlfailure, _failure]
  reason: the event has no a
- name: rows without end
  settings: {connection_string: "sqlite::memory:", statement: "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT n FROM c"}
  in: '{}'
  out: *failed
  tags: *tags
  reason: more than 1000 rows (MAX_ROWS)
- name: too many bytes
  settings: {connection_string: "sqlite::memory:", statement: "SELECT zeroblob(100) AS b"}
  variables: {NUMASTASH_MAX_RECORD_BYTES: 100}
  in: '{}'
  out: *failed
  tags: *tags
  reason: NUMASTASH_MAX_RECORD_BYTES
- name: a wait with a limit
  settings: {connection_string: "sqlite::memory:", statement: "SELECT * FROM absent", outage_timeout: 30ms}
  in: '{}'
  out: *failed
  tags: *tags
  reason: no such table
- name: a template is never pasted
  settings: {connection_string: "sqlite::memory:", statement: "SELECT '%{[a][b]}'"}
  refused: ["%{[a][b]} would not be filled"]
- name: nor is a variable in quotes
  settings: {connection_string: "sqlite::memory:", statement: "SELECT 'at #{site}'"}
  refused: ["#{site} would not be filled"]
- name: options for parameters that are not there
  settings: {connection_string: "sqlite::memory:", statement: "SELECT :name", parameters: {nme: a}, optional: x}
  refused: ["has no :nme; did you mean name?", "optional: the statement has no :x"]
- name: an integer is only that
  settings: {connection_string: "sqlite::memory:", statement: "SELECT :a", types: {a: integer}}
  in: '{"a":"7x"}'
  out: '{"a":"7x","tags":["_sqlfailure"]}'
  tags: *tags
  reason: is not an integer
- name: a parameter with placeholders, and names in lower case
  settings: {connection_string: "sqlite::memory:", statement: "SELECT :a AS Name, :b AS B", parameters: {a: "%{x}'s", b: "%{y}"}, optional: b, lowercase_column_names: true, default_hash: {}}
  in: '{"x":1}'
  out: '{"x":1,"rows":[{"name":"1''s","b":null}]}'
- name: the default stands for no rows
  settings: {connection_string: "sqlite::memory:", statement: "SELECT 1 WHERE 0", default_hash: {name: unknown}, tag_on_default_use: d, add_tag: t}
  in: '{}'
  out: '{"tags":["d","t"],"rows":[{"name":"unknown"}]}'
  tags: [d, t]
- name: the default stands beside a failure
  settings: {connection_string: "sqlite::memory:", statement: "SELECT :a", default_hash: {}}
  in: '{}'
  out: '{"rows":[{}],"tags":["_sqlfailure"]}'
  tags: [_sqlfailure, _failure]
- {name: a tag without a default, settings: {connection_string: "sqlite::memory:", statement: SELECT 1, tag_on_default_use: d}, refused: needs DEFAULT_HASH}
