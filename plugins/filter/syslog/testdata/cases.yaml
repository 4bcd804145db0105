- name: RFC 3164
  settings: {}
  variables: &now {NUMASTASH_NOW: "2026-03-05"}
  in: '{"message":"<38>Mar  4 05:06:07 web-1 sshd[42]: Accepted  key\n"}'
  out: '{"message":"Accepted  key","timestamp":"Mar  4 05:06:07","logsource":"web-1","program":"sshd","pid":"42","priority":38,"facility":4,"severity":6,"facility_label":"security/authorization","severity_label":"Informational","@timestamp":"2026-03-04T05:06:07.000Z"}'
- name: a file's line has no priority
  settings: {"use_labels": false}
  variables: *now
  in: '{"message":"Mar 04 05:06:07 web-1 postfix/smtpd: hello"}'
  out: '{"message":"hello","timestamp":"Mar 04 05:06:07","logsource":"web-1","program":"postfix/smtpd","@timestamp":"2026-03-04T05:06:07.000Z"}'
- name: rsyslog's precise time
  settings: {"use_labels": false}
  variables: *now
  in: '{"message":"<0>2026-03-04T06:06:07.123456+01:00 web-1 kernel: [1.5] oops"}'
  out: '{"message":"[1.5] oops","timestamp":"2026-03-04T06:06:07.123456+01:00","logsource":"web-1","program":"kernel","priority":0,"facility":0,"severity":0,"@timestamp":"2026-03-04T05:06:07.123456Z"}'
- name: no host
  settings: {"use_labels": false}
  variables: *now
  in: '{"message":"<13>Mar  4 05:06:07 CRON[7]: ran"}'
  out: '{"message":"ran","timestamp":"Mar  4 05:06:07","program":"CRON","pid":"7","priority":13,"facility":1,"severity":5,"@timestamp":"2026-03-04T05:06:07.000Z"}'
- name: no program
  settings: {"use_labels": false}
  variables: *now
  in: '{"message":"<13>Mar  4 05:06:07 fe80::1 last message repeated"}'
  out: '{"message":"last message repeated","timestamp":"Mar  4 05:06:07","logsource":"fe80::1","priority":13,"facility":1,"severity":5,"@timestamp":"2026-03-04T05:06:07.000Z"}'
- name: only a priority, as Python sends
  settings: {"use_labels": false}
  variables: *now
  in: '{"message":"<14>disk 3 is full: 99%\u0000"}'
  out: '{"message":"disk 3 is full: 99%","priority":14,"facility":1,"severity":6}'
- name: a 1 that is no version
  settings: {"use_labels": false}
  variables: *now
  in: '{"message":"<14>1 apple fell"}'
  out: '{"message":"1 apple fell","priority":14,"facility":1,"severity":6}'
- name: December is last year's, and a zone is set
  settings: {"use_labels": false, "timezone": "Asia/Seoul"}
  variables: *now
  in: '{"message":"<13>Dec 31 09:00:00 h p: x"}'
  out: '{"message":"x","timestamp":"Dec 31 09:00:00","logsource":"h","program":"p","priority":13,"facility":1,"severity":5,"@timestamp":"2025-12-31T00:00:00.000Z"}'
- name: Cisco IOS
  settings: {"use_labels": false, "timezone": "Asia/Seoul"}
  variables: *now
  in: '{"message":"<189>12: *Mar  4 05:06:07.123 UTC: %SYS-5-CONFIG_I: Configured"}'
  out: '{"message":"%SYS-5-CONFIG_I: Configured","timestamp":"Mar  4 05:06:07.123 UTC","priority":189,"facility":23,"severity":5,"@timestamp":"2026-03-04T05:06:07.123Z"}'
- name: Cisco ASA
  settings: {"use_labels": false}
  variables: *now
  in: '{"message":"<166>Mar 04 2024 05:06:07 fw : %ASA-6-302013: Built"}'
  out: '{"message":"Built","timestamp":"Mar 04 2024 05:06:07","logsource":"fw","program":"%ASA-6-302013","priority":166,"facility":20,"severity":6,"@timestamp":"2024-03-04T05:06:07.000Z"}'
- name: CEF stays whole
  settings: {"use_labels": false}
  variables: *now
  in: '{"message":"<13>Mar  4 05:06:07 fw CEF:0|a|b c|1"}'
  out: '{"message":"CEF:0|a|b c|1","timestamp":"Mar  4 05:06:07","logsource":"fw","priority":13,"facility":1,"severity":5,"@timestamp":"2026-03-04T05:06:07.000Z"}'
- name: RFC 5424
  settings: {"use_labels": false}
  variables: *now
  in: '{"message":"<165>1 2026-03-04T05:06:07Z web-1 app 42 ID7 [a@1 k=\"x \\\"y\\\" \\] \\n\" k=\"2\"][b] \ufeffhello"}'
  out: '{"message":"hello","timestamp":"2026-03-04T05:06:07Z","logsource":"web-1","program":"app","pid":"42","msgid":"ID7","structured_data":{"a@1":{"k":["x \"y\" ] \\n","2"]},"b":{}},"priority":165,"facility":20,"severity":5,"@timestamp":"2026-03-04T05:06:07.000Z"}'
- name: RFC 5424 with nothing
  settings: {"use_labels": false}
  variables: *now
  in: '{"message":"<13>1 - - - - - -"}'
  out: '{"message":"","priority":13,"facility":1,"severity":5}'
- name: RFC 5424 without structured data, as Heroku sends
  settings: {"use_labels": false}
  variables: *now
  in: '{"message":"<13>1 - h app web.1 - [pid 7] up"}'
  out: '{"message":"[pid 7] up","logsource":"h","program":"app","pid":"web.1","priority":13,"facility":1,"severity":5}'
- name: and with a level in brackets
  settings: {"use_labels": false}
  variables: *now
  in: '{"message":"<13>1 - h app - - [INFO] up"}'
  out: '{"message":"[INFO] up","logsource":"h","program":"app","priority":13,"facility":1,"severity":5}'
- name: ECS
  settings: {"ecs_compatibility": "v8"}
  variables: *now
  in: '{"message":"<165>1 2026-03-04T05:06:07Z web-1 app 42 ID7 - hello"}'
  out: '{"message":"hello","event":{"original":"<165>1 2026-03-04T05:06:07Z web-1 app 42 ID7 - hello"},"host":{"hostname":"web-1"},"process":{"name":"app","pid":42},"log":{"syslog":{"version":"1","msgid":"ID7","priority":165,"facility":{"code":20,"name":"local4"},"severity":{"code":5,"name":"Notice"}}},"@timestamp":"2026-03-04T05:06:07.000Z"}'
- name: labels of one's own
  settings: {"facility_labels": ["kern"], "severity_labels": ["zero", "one"]}
  variables: *now
  in: '{"message":"<9>x"}'
  out: '{"message":"x","priority":9,"facility":1,"severity":1,"severity_label":"one"}'
- name: a day that does not exist
  settings: {"use_labels": false}
  variables: *now
  in: '{"message":"<13>Feb 31 05:06:07 h p: x"}'
  out: '{"message":"x","timestamp":"Feb 31 05:06:07","logsource":"h","program":"p","priority":13,"facility":1,"severity":5,"tags":["_syslogfailure"]}'
  tags: [_syslogfailure, _failure]
  reason: is no time
- name: no syslog
  settings: {"use_labels": false}
  variables: *now
  in: '{"message":"<192>hello"}'
  out: '{"message":"<192>hello","tags":["_syslogfailure"]}'
  tags: [_syslogfailure, _failure]
  reason: no syslog message
