- {name: an object is dropped, in: '{"a":1}', out: []}
- {name: a text is dropped, in: plain, out: []}
- name: a percentage over 100
  settings: {percentage: 101}
  refused: must be from 0 to 100
