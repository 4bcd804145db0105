- name: steps run in order, and after a failure
  settings:
    steps:
      - date: {match: [t, UNIX]}
      - mutate: {convert: {n: integer}, add_tag: seen}
  in: '{"t":"soon","n":"1"}'
  out: '{"t":"soon","n":1,"tags":["_dateparsefailure","seen"]}'
  tags: [_dateparsefailure, seen, _failure]
  reason: "1-date: "
- name: the text may start with a comment
  settings: {steps: "# tidy up\n- mutate: {strip: a}\n"}
  in: '{"a":" x"}'
  out: '{"a":"x"}'
- name: branches nest, and name their steps
  settings:
    steps: &nested
      - if: n > 0
        then:
          - mutate: {add_tag: positive}
        else:
          - if: n == 0
            then:
              - drop:
            else:
              - mutate: {convert: {n: boolean}}
      - mutate: {add_tag: last}
  in: '{"n":-1}'
  out: '{"n":-1,"tags":["_mutate_error","last"]}'
  tags: [_mutate_error, last, _failure]
  reason: "1.else.1.else.1-mutate: "
- {name: nothing follows a drop, settings: {steps: *nested}, in: '{"n":0}', out: []}
- name: a condition that fails runs neither side
  settings: {steps: *nested}
  in: '{"n":"x"}'
  out: '{"n":"x","tags":["_iffailure","last"]}'
  tags: [_iffailure, last, _failure]
  reason: "1-if: cannot order"
- name: a branch neither drops nor labels
  settings: {steps: [{if: a, then: [{drop: {}}]}]}
  in: plain text
  out: plain text
- name: if with options is the filter
  settings: {steps: [{if: {condition: a, then: kept}}]}
  in: '{"a": 1}'
  out: '{"a": 1}'
  tags: [kept]
- name: a failure that a later step removes is none
  settings:
    steps:
      - json:
      - {if: '"_jsonparsefailure" in [tags]', then: [{mutate: {remove_tag: _jsonparsefailure}}]}
  in: x
  out: '{"message":"x","tags":[]}'
- name: parsed tags do not wipe an earlier step's
  settings: {steps: [{mutate: {add_tag: ours}}, {json: {remove_source: true}}]}
  in: '{"message":"{\"tags\":\"theirs\"}"}'
  out: '{"tags":["ours","theirs"]}'
  tags: [ours]
- name: later steps see each derived event
  settings: {steps: [{twice: }, {if: n == 1, then: [{twice: }]}, {mutate: {convert: {n: string}}}]}
  in: '{}'
  out: ['{"n":"1"}', '{"n":"2"}', '{"n":"2"}']
- name: the chain's own tags keep a payload that is no object
  settings: {steps: [{if: a, then: []}], add_tag: done}
  in: "[1]"
  out: "[1]"
  tags: [done]
- name: the chain can drop what a step fails on
  settings: {steps: [{json: }], on_failure: drop}
  in: x
  out: []
- name: variables are read once
  settings: {steps: [{if: "n > ${LIMIT}", then: [{mutate: {replace: {v: "${TEXT} ${NONE:b}"}}}]}]}
  variables: {LIMIT: "5", TEXT: "${LIMIT}"}
  in: '{"n":6}'
  out: '{"n":6,"v":"${LIMIT} b"}'
- name: every wrong step is named
  settings:
    steps:
      - mutat: {}
      - date: {match: [t]}
      - if: n >
        then:
          - mutate: {striip: a}
        els: []
      - if: ${UNSET}
      - drop
      - {if: [a], then: }
  refused:
    - 'steps: step 1: there is no filter "mutat"; did you mean mutate?'
    - "steps: step 2 (date): match: needs the field"
    - "steps: step 3 (if): column 4: expected a field or a value"
    - "steps: step 3 (if): els cannot stand beside if"
    - "steps: step 3.then.1 (mutate): striip: unknown option; the nearest is strip"
    - "steps: step 4 (if): the variable UNSET is not set"
    - "steps: step 4 (if): then is required"
    - "steps: step 5: write a filter's name and its options"
    - needs quotes
    - "steps: step 6 (if): then has no steps"
- name: slips of indentation are explained
  settings:
    steps:
      - date:
        match: [t, UNIX]
        target: t
      - json: {}
        drop: {}
  refused:
    - "step 1 (date): match, target must be indented below date"
    - "step 2: has the filters json and drop: start each step with its own dash"
- {name: steps are required, refused: "steps: is not set"}
- {name: steps cannot be empty, settings: {steps: []}, refused: "steps: must not be empty"}
- name: stop passes on the event as it entered
  settings:
    on_failure: stop
    steps: [{mutate: {rename: {a: b}, add_tag: [seen]}}, {json: {}}, {drop: {}}]
  in: '{"a":1,"message":"nonsense"}'
  out: '{"a":1,"message":"nonsense","tags":["_jsonparsefailure"]}'
  tags: [_jsonparsefailure, _failure]
  reason: '2-json: message: not JSON'
- name: stop reaches into a branch, and keeps the chain's own tag
  settings:
    on_failure: stop
    tag_on_failure: [bad]
    steps: [{if: '[a]', then: [{json: {}}]}, {drop: {}}]
  in: '{"a":1,"message":"nonsense"}'
  out: '{"a":1,"message":"nonsense","tags":["_jsonparsefailure","bad"]}'
  tags: [_jsonparsefailure, bad, _failure]
- name: a step may go on all the same
  settings:
    on_failure: stop
    steps: [{json: {on_failure: tag}}, {json: {tag_on_failure: []}}, {mutate: {rename: {a: b}, remove_tag: [_jsonparsefailure]}}]
  in: '{"a":1,"message":"nonsense"}'
  out: '{"message":"nonsense","tags":[],"b":1}'
- name: one step may stop
  settings:
    steps: [{mutate: {rename: {a: b}}}, {json: {on_failure: stop}}, {drop: {}}]
  in: '{"a":1,"message":"nonsense"}'
  out: '{"a":1,"message":"nonsense","tags":["_jsonparsefailure"]}'
  tags: [_jsonparsefailure, _failure]
