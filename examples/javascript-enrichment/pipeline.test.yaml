set:
  enrich.VAR_alarmAbove: 60
tests:
  - name: a reading gets its Celsius and its alarm, and a test rig's is dropped
    in:
      - {sensor: boiler-2, fahrenheit: 149.90}
      - {sensor: test-rig, fahrenheit: 32}
      - {fahrenheit: 32}
    out:
      enriched:
        - event: {sensor: boiler-2, fahrenheit: 149.90, celsius: 65.5, alarm: true}
      failed:
        - tags: [_javascriptfailure, _failure]
