- name: into the event, with a prefix and a fourth number
  settings: {source: a, prefix: ua_, remove_field: a}
  in: '{"a":["Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 Chrome/120.0.6099.71 Safari/537.36","curl/8"]}'
  out: '{"ua_name":"Chrome","ua_version":"120.0.6099.71","ua_major":"120","ua_minor":"0","ua_patch":"6099","ua_os":"Mac OS X","ua_os_name":"Mac OS X","ua_os_full":"Mac OS X 10.15.7","ua_os_version":"10.15.7","ua_os_major":"10","ua_os_minor":"15","ua_os_patch":"7","ua_device":"Mac"}'
- name: ECS keeps the original
  settings: {source: '[user_agent][original]', ecs_compatibility: v1}
  in: '{"user_agent":{"original":"Mozilla/5.0 (Android 14; Mobile; rv:128.0) Gecko/128.0 Firefox/128.0"}}'
  out: '{"user_agent":{"original":"Mozilla/5.0 (Android 14; Mobile; rv:128.0) Gecko/128.0 Firefox/128.0","name":"Firefox Mobile","version":"128.0","os":{"name":"Android","full":"Android 14","version":"14"},"device":{"name":"Generic Smartphone"}}}'
  metadata: '{"filter":{"user_agent":{"version":{"major":"128","minor":"0"},"os":{"version":{"major":"14"}}}}}'
- name: an unknown header, in place
  settings: {source: a, target: '[a]', lru_cache_size: 0}
  in: '{"a":"-"}'
  out: '{"a":{"name":"Other","os":"Other","os_name":"Other","os_full":"Other","device":"Other"}}'
- name: rules of one's own
  settings: {source: a, target: a, regexes: testdata/regexes.yaml}
  in: '{"a":"KIOSK-7 on Windows XP SP2"}'
  out: '{"a":{"name":"Shop KIOSK","version":"7.0","major":"7","minor":"0","os":"Windows","os_name":"Windows","os_full":"Windows XP SP2","os_version":"XP SP2","os_major":"XP","os_minor":"SP2","device":"Other"}}'
- {name: an empty header, settings: {source: a, add_tag: t}, in: '{"a":""}', out: '{"a":""}'}
- {name: a number, settings: {source: a}, in: '{"a":1}', out: '{"a":1,"tags":["_useragentfailure"]}', tags: [_useragentfailure, _failure], reason: a is a number}
- {name: wrong rules, settings: {source: a, regexes: testdata/wrong.yaml}, refused: [rule 1 of user_agent_parsers, has no list os_parsers]}
- {name: no rules, settings: {source: a, regexes: testdata/cases.yaml}, refused: must hold the lists}
- {name: no file, settings: {source: a, regexes: absent.yaml}, refused: not available here}
