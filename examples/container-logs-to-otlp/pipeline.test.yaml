tests:
  - name: a split line of JSON is joined and parsed
    in:
      - '2026-03-04T05:06:08Z stdout P {"level":"warn","msg":"low on'
      - '2026-03-04T05:06:08Z stdout F  stock","item":4471}'
    out:
      sink:
        - has: {message: low on stock, level: warn, json: {item: 4471}}
