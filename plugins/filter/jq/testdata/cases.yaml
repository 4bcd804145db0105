- name: no result drops
  settings: {expression: select(.a > 1)}
  in: '{"a":1}'
  out: []
- name: the input, given back, keeps its bytes
  settings: {expression: 'select(.z > 0) | .a = "é" | del(.absent)'}
  in: '{"z": 1.10, "a": "\u00e9"}'
  out: '{"z": 1.10, "a": "\u00e9"}'
- name: an equal number with other digits is a change
  settings: {expression: .a += 0}
  in: '{"a": 1.10}'
  out: '{"a":1.1}'
- name: numbers keep their digits, integers add exactly, and keys are sorted
  settings: {expression: '.next = .id + 1 | .big = .id * .id'}
  in: '{"p":1.10,"id":9007199254740993,"e":1E400}'
  out: '{"big":81129638414606699710187514626049,"e":1E400,"id":9007199254740993,"next":9007199254740994,"p":1.10}'
- name: every number is written as JSON
  settings: {expression: '[.5, 1., 007, -., (-. | length), 6 / 2, 1 / 3, nan, 1e-9 * 1, infinite]'}
  in: '1.50'
  out: '[0.5,1,7,-1.50,1.50,3,0.3333333333333333,null,1e-9,1.7976931348623157e+308]'
- name: results of every kind
  settings: {expression: '.[]', add_tag: seen}
  in: '["a<b", 1, null, true, []]'
  out: ['"a<b"', '1', 'null', 'true', '[]']
  tags: [seen]
- name: a payload that is not JSON keeps its bytes
  settings: {expression: .}
  in: 'plain text'
  out: 'plain text'
  tags: [_jqfailure, _failure]
  reason: the payload is not JSON
- name: an error leaves no partial results
  settings: {expression: '.list[] | . + 1'}
  in: '{"list":[1,"x"]}'
  out: '{"list":[1,"x"],"tags":["_jqfailure"]}'
  tags: [_jqfailure, _failure]
  reason: cannot add
- name: a failure can be dropped, as Leoflow does
  settings: {expression: error, on_failure: drop}
  in: '{}'
  out: []
- name: halt ends the results
  settings: {expression: '1, halt, 2'}
  in: '{}'
  out: '1'
- name: halt_error fails
  settings: {expression: '1, halt_error'}
  in: '"stop"'
  out: '"stop"'
  tags: [_jqfailure, _failure]
  reason: stop
- name: a timeout cannot be caught
  settings: {expression: '1, try until(false; .) catch 2', timeout: 20ms}
  in: '[]'
  out: '[]'
  tags: [_jqfailure, _failure]
  reason: timed out after 20ms

- name: an array of labels, without repeats or Numaflow's reserved tags
  settings: {mode: TAG, expression: .}
  in: '[ "a", "b", "a", "U+005C__DROP__" ]'
  out: '[ "a", "b", "a", "U+005C__DROP__" ]'
  tags: [a, b]
- name: no labels
  settings: {mode: tag, expression: '[]'}
  in: '{ }'
  out: '{ }'
- name: each result in tag mode is a message
  settings: {mode: tag, expression: '.a, .a'}
  in: '{"z": 1, "a": "x"}'
  out: ['{"z": 1, "a": "x"}', '{"z": 1, "a": "x"}']
  tags: [x]
- name: a label must be a string
  settings: {mode: tag, expression: '"fine", ["also", 1]'}
  in: '[ ]'
  out: '[ ]'
  tags: [_jqfailure, _failure]
  reason: must be a string or an array of strings, but has the type number

- name: the clock is the node's
  settings: {expression: '[now, (now | todate)]'}
  variables: {NUMASTASH_NOW: "2026-01-01T00:00:00.5Z"}
  in: '0'
  out: '[1767225600.5,"2026-01-01T00:00:00Z"]'
- name: there is no environment, and ${NAME} is not expanded
  settings: {expression: '[env, $ENV, "${TOKEN}", $secrets]'}
  variables: {TOKEN: hidden}
  in: '0'
  out: '[{},{},"${TOKEN}",{}]'
- name: secrets
  settings: {expression: $secrets, secrets: [TOKEN]}
  variables: {TOKEN: t0ken, OTHER: unseen}
  in: '0'
  out: '{"TOKEN":"t0ken"}'
- name: debug and stderr pass their input on
  settings: {expression: 'debug | stderr | debug("note") | . + 1'}
  in: '1'
  out: '2'
- name: the expression's own definitions win
  settings: {expression: 'def now: 7; def twice: . * 2; now | twice'}
  in: '0'
  out: '14'

- name: too many results
  settings: {expression: repeat(1)}
  variables: {NUMASTASH_MAX_OUTPUTS: 3}
  in: '0'
  out: '0'
  tags: [_jqfailure, _failure]
  reason: the limit is 3 (NUMASTASH_MAX_OUTPUTS)
- name: as many results as the limit
  settings: {expression: range(3)}
  variables: {NUMASTASH_MAX_OUTPUTS: 3}
  in: '0'
  out: ['0', '1', '2']
- name: a result that is too deep
  settings: {expression: '1, reduce range(.) as $i (0; [.])'}
  in: '257'
  out: '257'
  tags: [_jqfailure, _failure]
  reason: NUMASTASH_MAX_DEPTH
- name: a small value that stands for a huge result
  settings: {expression: 'reduce range(.) as $i (0; [., .])'}
  variables: {NUMASTASH_MAX_RECORD_BYTES: 1000}
  in: '100'
  out: '100'
  tags: [_jqfailure, _failure]
  reason: the results would exceed the limit of 1000 bytes
- name: too many copies in tag mode
  settings: {mode: tag, expression: '.[]'}
  variables: {NUMASTASH_MAX_RECORD_BYTES: 20}
  in: '["a","b","c","d"]'
  out: '["a","b","c","d"]'
  tags: [_jqfailure, _failure]
  reason: the copies of the payload would exceed
- name: repeats are bounded wherever they are written
  settings:
    expression: |
      def f: "ab" * .;
      [try f, try (. * "ab"), try "\("ab" * .)", try (. as $n | {a: "ab"} | .a *= $n)] | length
  in: '1000000000'
  out: '0'
- name: padding is bounded however an element is set
  settings:
    expression: |
      . as $n | {} | [try (.a[$n] = 1), try (.a[$n] |= 1), try (.a[$n] += 1), try setpath(["a", $n]; 1),
        try (.a[60000][60000] = 1), try setpath([range(300) | "a"]; 1)] | length
  in: '500000000'
  out: '0'

- name: the expression is required
  settings: {}
  refused: "expression: is required"
- name: wrong settings are named at once
  settings: {expression: ".a |\n.b | | .c", mode: label, timeout: 0s, secrets: ABSENT}
  refused: ['expression: line 2: unexpected token "|"', "mode: must be one of map, tag", "timeout: must be more than zero", "secrets: the variable ABSENT is not set"]
- {name: an unknown function, settings: {expression: fech(.)}, refused: "expression: function not defined: fech/1"}
- {name: an unknown variable, settings: {expression: $meta}, refused: "variable not defined: $meta"}
- {name: only a comment, settings: {expression: "# nothing"}, refused: "expression: missing query"}
- {name: no further input, settings: {expression: input}, refused: not allowed}
- {name: no modules, settings: {expression: 'import "a" as a; .'}, refused: cannot load module}
- name: bytes that are not UTF-8 are no failure of the expression, so they are not dropped
  settings: {expression: "{a: @base64d}", on_failure: drop}
  in: '"/w=="'
  out: '{"a":"\\xFF","tags":["_charsetfailure"]}'
  tags: [_charsetfailure, _failure]
