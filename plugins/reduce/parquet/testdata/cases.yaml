- name: one element that does not fit fails its whole array
  settings: {schema: {n: integer}}
  in: ['[{"n":1},{"n":1.5}]']
  out: []
  failed: ['[{"n":1},{"n":1.5}]']
  reason: would be rounded
- name: a time in another format is a failure
  settings: {schema: {t: timestamp}, timestamp_format: dd/MM/yyyy HH:mm}
  in: '{"t":1767225600000}'
  out: []
  failed: '{"t":1767225600000,"tags":["_reducefailure"]}'
  reason: fits none of the formats
- name: JSON is not XML
  settings: {schema: {n: integer}, format: xml}
  in: '{"n":1}'
  out: []
  failed: '{"n":1,"tags":["_reducefailure"]}'
  reason: not XML
- name: a format needs a column
  settings: {schema: {n: integer}, date_format: yyyy-MM-dd}
  refused: no column of the type date
- name: a date's digits and seconds are not taken for milliseconds
  settings: {schema: {d: date}}
  in: ['{"d":20260304}', '{"d":1772600000}']
  out: []
  failed: ['{"d":20260304,"tags":["_reducefailure"]}', '{"d":1772600000,"tags":["_reducefailure"]}']
  reason: DATE_FORMAT decides that
