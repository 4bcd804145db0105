- name: numbers are exact, and rows outside the bounds stay
  settings: {field: x, step: 0.1, start: 0.1, end: 0.4}
  in: ['{"x":9}', '{"x":"0.2"}', '{"x":0.25}', '{"x":-1}']
  out: ['{"x":-1}', '{"x":0.1}', '{"x":"0.2"}', '{"x":0.25}', '{"x":0.3}', '{"x":0.4}', '{"x":9}']
- name: a unit starts with the first row's
  settings: {field: t, step: Minute}
  in: ['{"t":"2026-03-01 10:00:50.5"}', '{"t":"2026-03-01 10:02:05"}']
  out: ['{"t":"2026-03-01 10:00:50.5"}', '{"t":"2026-03-01T10:01:00.000Z"}', '{"t":"2026-03-01 10:02:05"}']
- name: days follow the zone's clocks
  settings: {field: t, step: day, timezone: Europe/Berlin}
  in: ['{"t":"2026-03-28"}', '{"t":"2026-03-31"}']
  out: ['{"t":"2026-03-28"}', '{"t":"2026-03-28T23:00:00.000Z"}', '{"t":"2026-03-29T22:00:00.000Z"}', '{"t":"2026-03-31"}']
- name: also where they skip midnight
  settings: {field: t, step: day, timezone: America/Santiago}
  in: ['{"t":"2026-09-05T23:30"}', '{"t":"2026-09-08"}']
  out: ['{"t":"2026-09-05T23:30"}', '{"t":"2026-09-06T04:00:00.000Z"}', '{"t":"2026-09-07T03:00:00.000Z"}', '{"t":"2026-09-08"}']
- name: a short month ends on its last day
  settings: {field: t, step: month, start: "2026-01-31", end: "{{ executionTime | startOf: MONTH }}"}
  variables: {NUMASTASH_NOW: "2026-04-15"}
  in: '{"t":"2026-01-31"}'
  out: ['{"t":"2026-01-31"}', '{"t":"2026-02-28T00:00:00.000Z"}', '{"t":"2026-03-31T00:00:00.000Z"}']
- name: each series has its own ends
  settings: {field: n, step: 1, group_by: "[s][id]"}
  in: ['{"n":1,"s":{"id":"a"}}', '{"n":7}', '{"n":3,"s":{"id":"a"}}', '{"n":9}', '{"n":"x"}']
  out: ['{"n":1,"s":{"id":"a"}}', '{"n":2,"s":{"id":"a"}}', '{"n":3,"s":{"id":"a"}}', '{"n":7}', '{"n":8,"s":{"id":null}}', '{"n":9}']
  failed: '{"n":"x","tags":["_reducefailure"]}'
  reason: "n: it is not a number"
- name: a stray row does not make millions
  settings: {field: n, step: 1}
  variables: {NUMASTASH_MAX_OUTPUTS: "50"}
  in: ['{"n":1}', '{"n":1e18}']
  out: []
  failed: ['{"n":1,"tags":["_reducefailure"]}', '{"n":1e18,"tags":["_reducefailure"]}']
  reason: NUMASTASH_MAX_OUTPUTS
- name: the bounds must be in order
  settings: {field: n, step: 1, start: 2, end: 1}
  refused: is before start
- name: a step must be above zero
  settings: {step: 0s}
  refused: write a number above 0
