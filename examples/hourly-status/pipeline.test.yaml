tests:
  - name: requests are counted by hour and status
    in:
      - '192.0.2.1 - - [02/Mar/2026:09:59:59 +0000] "GET / HTTP/1.1" 200 100 "-" "-"'
      - '192.0.2.1 - - [02/Mar/2026:10:00:00 +0000] "GET / HTTP/1.1" 200 1 "-" "-"'
      - '192.0.2.1 - - [02/Mar/2026:09:59:30 +0000] "GET / HTTP/1.1" 200 20 "-" "-"'
    out:
      hourly:
        - event: {"@timestamp": "2026-03-02T09:00:00.000Z", response: 200, requests: 2, bytes: 120}
        - event: {"@timestamp": "2026-03-02T10:00:00.000Z", response: 200, requests: 1, bytes: 1}
      uncounted: []
