tests:
  - name: a log's body is parsed, or else kept
    in:
      - {host: web-1, body: '192.0.2.14 - - [02/Mar/2026:09:14:03 +0100] "GET /cart HTTP/1.1" 200 512 "-" "curl/8.12.1"'}
      - {host: web-1, body: disk full}
    out:
      archive:
        - {has: {host: web-1, verb: GET, response: "200"}, lacks: body}
      failures:
        - {has: {body: disk full}, tags: [_grokparsefailure, _failure]}
