- name: DataFlow's example
  settings: {match: [message, "yyyy-MM-dd HH:mm:ssZ", ISO8601], target: time, timezone: Asia/Seoul}
  in: '{"message":"2017-03-16T17:40:00"}'
  out: '{"message":"2017-03-16T17:40:00","time":"2017-03-16T08:40:00.000Z"}'
- name: a December line read in January stays in the past
  settings: {match: [t, "MMM d HH:mm:ss"]}
  variables: {NUMASTASH_NOW: "2027-01-01T00:00:10Z"}
  in: '{"t":"Dec 31 23:59:50"}'
  out: '{"t":"Dec 31 23:59:50","@timestamp":"2026-12-31T23:59:50.000Z"}'
- name: a January line from a clock that is ahead is of the new year
  settings: {match: [t, "MMM d HH:mm:ss"]}
  variables: {NUMASTASH_NOW: "2026-12-31T23:59:58Z"}
  in: '{"t":"Jan  1 00:00:05"}'
  out: '{"t":"Jan  1 00:00:05","@timestamp":"2027-01-01T00:00:05.000Z"}'
- name: without a zone, the hour that the host skips exists
  settings: {match: [t, "yyyy-MM-dd HH:mm:ss"], target: t}
  in: '{"t":"2025-03-30 02:30:00"}'
  out: '{"t":"2025-03-30T02:30:00.000Z"}'
- name: an hour that the zone skips is a failure
  settings: {match: [t, UNIX, "yyyy-MM-dd HH:mm:ss"], timezone: Europe/Berlin, remove_field: t}
  in: '{"t":"2025-03-30 02:30:00"}'
  out: '{"t":"2025-03-30 02:30:00","tags":["_dateparsefailure"]}'
  tags: [_dateparsefailure, _failure]
  reason: does not exist in Europe/Berlin
- name: the zone comes from the event
  settings: {match: [t, ISO8601], timezone: "%{zone}", remove_field: [t, zone]}
  in: '{"t":"2025-01-01 12:00","zone":"Asia/Kolkata"}'
  out: '{"@timestamp":"2025-01-01T06:30:00.000Z"}'
- name: a zone that the event lacks is not taken for UTC
  settings: {match: [t, ISO8601], timezone: "%{zone}"}
  in: '{"t":"2025-01-01"}'
  out: '{"t":"2025-01-01","tags":["_dateparsefailure"]}'
  tags: [_dateparsefailure, _failure]
  reason: no value for %{zone}
- name: a number too large for seconds is milliseconds
  settings: {match: [t, UNIX, UNIX_MS], target: t}
  in: '{"t":1700000000250}'
  out: '{"t":"2023-11-14T22:13:20.250Z"}'
- name: names in another language
  settings: {match: [t, d. MMMM yyyy], locale: de-AT, target: t}
  in: '{"t":"3. März 2024"}'
  out: '{"t":"2024-03-03T00:00:00.000Z"}'
- {name: an absent field is skipped, settings: {match: [t, UNIX], add_tag: dated}, in: '{"a": 1}', out: '{"a": 1}'}
- {name: a null is skipped, settings: {match: [t, UNIX]}, in: '{"t":null}', out: '{"t":null}'}
- name: the reason names the formats
  settings: {match: [t, UNIX, ISO8601]}
  in: '{"t":""}'
  out: '{"t":"","tags":["_dateparsefailure"]}'
  tags: [_dateparsefailure, _failure]
  reason: 't: "" fits none of the formats ["UNIX" "ISO8601"]'
- name: an array is a failure
  settings: {match: [t, UNIX]}
  in: '{"t":[1]}'
  out: '{"t":[1],"tags":["_dateparsefailure"]}'
  tags: [_dateparsefailure, _failure]
  reason: t is an array
- name: wrong settings are named together
  settings: {match: [t, yyyy-MM-ddTHH, yyyy-mm-dd], timezone: Mars/Olympus, locale: xx}
  refused: [T is not a pattern letter, the month is M, "timezone: unknown time zone", "locale: unknown locale"]
- {name: a format is required, settings: {match: t}, refused: at least one format}
- name: a time without a date is the latest one that is not far ahead
  settings: {match: [t, "HH:mm:ss"], timezone: Asia/Seoul}
  variables: {NUMASTASH_NOW: "2026-06-15T15:00:10Z"}
  in: '{"t":"23:59:50"}'
  out: '{"t":"23:59:50","@timestamp":"2026-06-15T14:59:50.000Z"}'
