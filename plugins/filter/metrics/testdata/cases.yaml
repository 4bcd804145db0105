- name: a counted event passes as it is
  settings: {meter: events, timer: {t: '%{no}'}, add_tag: metric}
  in: '{ "a": 1.10 }'
  out: '{ "a": 1.10 }'
- {name: something must be measured, settings: {}, refused: must be set}
- {name: a rate that Logstash lacks, settings: {meter: a, rates: [2]}, refused: 'rates: takes only'}
- {name: a percentile past 100, settings: {meter: a, percentiles: [101]}, refused: 'percentiles: must be'}
- {name: a field of the metrics event, settings: {meter: '[tags][%{a}]'}, refused: 'meter: the metrics event needs the field tags'}
