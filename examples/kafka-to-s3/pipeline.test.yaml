tests:
  - name: a record reaches the sink as it is
    keys: 192.0.2.14
    in: {"@timestamp": "2026-03-02T08:14:03.000Z", clientip: 192.0.2.14, bytes: 9007199254740993}
    out:
      sink:
        - event: {"@timestamp": "2026-03-02T08:14:03.000Z", clientip: 192.0.2.14, bytes: 9007199254740993}
          keys: 192.0.2.14
