- name: a value that is there stays
  settings: {target: id}
  in: '{"id": 0}'
  out: '{"id": 0}'
- name: the target is required
  settings: {}
  refused: 'target: is required'
