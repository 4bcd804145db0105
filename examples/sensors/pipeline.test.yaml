tests:
  - name: a gap is filled, and a reading out of range is set aside
    in:
      - {sensor: boiler, at: "2026-03-02T09:01:00Z", celsius: 60}
      - {sensor: boiler, at: "2026-03-02T09:06:00Z", celsius: 999}
      - {sensor: boiler, at: "2026-03-02T09:11:00Z", celsius: 63}
    out:
      averages:
        - event: {period: "2026-03-02T09:00:00.000Z", sensor: boiler, celsius: 60, readings: 1}
        - event: {period: "2026-03-02T09:05:00.000Z", sensor: boiler, celsius: 61.5, readings: 0}
        - event: {period: "2026-03-02T09:10:00.000Z", sensor: boiler, celsius: 63, readings: 1}
      rejected:
        - has: {celsius: 999}
