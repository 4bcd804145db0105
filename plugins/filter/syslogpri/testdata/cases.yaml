- name: no priority is 13
  settings: {}
  in: '{}'
  out: '{"syslog_severity_code":5,"syslog_facility_code":1,"syslog_facility":"user-level","syslog_severity":"notice"}'
- name: ECS, and the first of an array
  settings: {ecs_compatibility: v8, syslog_pri_field_name: p, remove_field: p}
  in: '{"p":["191",1]}'
  out: '{"log":{"syslog":{"severity":{"code":7,"name":"debug"},"facility":{"code":23,"name":"local7"}}}}'
- name: labels of one's own, of which the severity's may be missing
  settings: {facility_labels: [k], severity_labels: [e]}
  in: '{"syslog_pri":1}'
  out: '{"syslog_pri":1,"syslog_severity_code":1,"syslog_facility_code":0,"syslog_facility":"k"}'
- {name: no labels, settings: {use_labels: false}, in: '{"syslog_pri":192}', out: '{"syslog_pri":192,"syslog_severity_code":0,"syslog_facility_code":24}'}
- name: a facility without a name
  settings: {}
  in: '{"syslog_pri":192}'
  out: '{"syslog_pri":192,"syslog_severity_code":0,"syslog_facility_code":24,"tags":["_syslogpriparsefailure"]}'
  tags: [_syslogpriparsefailure, _failure]
- name: no number
  settings: {}
  in: '{"syslog_pri":"-"}'
  out: '{"syslog_pri":"-","tags":["_syslogpriparsefailure"]}'
  tags: [_syslogpriparsefailure, _failure]
