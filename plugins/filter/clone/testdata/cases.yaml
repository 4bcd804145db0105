- name: the common options apply to the copies alone
  settings: {clones: [a, b], add_field: {'[o][of]': '%{type}'}}
  in: '{"o":{}}'
  out: ['{"o":{}}', '{"o":{"of":"a"},"type":"a"}', '{"o":{"of":"b"},"type":"b"}']
- name: under ECS the name is a tag
  settings: {clones: a, ecs_compatibility: v8, add_field: {seen: '%{tags}'}, remove_tag: a}
  in: '{"type":"web"}'
  out: ['{"type":"web"}', '{"type":"web","tags":[],"seen":"a"}']
- {name: the names are required, settings: {}, refused: 'clones: is required'}
