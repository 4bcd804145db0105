tests:
  - name: requests go to Kafka, and other lines back to the bucket
    in:
      - '192.0.2.14 - - [02/Mar/2026:09:14:03 +0100] "GET /cart HTTP/1.1" 200 512 "-" "curl/8.12.1"'
      - not a request
    out:
      requests:
        - has: {clientip: 192.0.2.14, request: /cart, "@timestamp": "2026-03-02T08:14:03.000Z"}
      failures:
        - has: {message: not a request}
