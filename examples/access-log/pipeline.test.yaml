# numastash test examples/access-log
tests:
  - name: a request is parsed
    in: '192.0.2.14 - - [02/Mar/2026:09:14:03 +0100] "GET /cart HTTP/1.1" 200 512 "-" "curl/8.12.1"'
    out:
      requests:
        - has: {clientip: 192.0.2.14, response: 200, bytes: 512, "@timestamp": "2026-03-02T08:14:03.000Z"}
          lacks: [message, timestamp]
          tags: []
      server-errors: []
      unparsed: []

  - name: a server error goes to its own file
    in: '192.0.2.14 - - [02/Mar/2026:09:14:03 +0100] "GET /cart HTTP/1.1" 503 512 "-" "curl/8.12.1"'
    out:
      server-errors:
        - {has: {response: 503}, tags: [server-error]}
    never:
      requests: {has: {response: 503}}

  - name: a line that fails half way is kept as it is
    in: &undated '192.0.2.14 - - [31/Feb/2026:09:14:03 +0100] "GET /cart HTTP/1.1" 503 512 "-" "curl/8.12.1"'
    out:
      unparsed:
        - event: {message: *undated, tags: [_dateparsefailure]}
      server-errors: []

  - name: any other line is kept as it is
    in: Graceful restart requested
    out:
      parse -> unparsed:
        - event: {message: Graceful restart requested, tags: [_grokparsefailure]}
          tags: [_grokparsefailure, _failure]
      requests: []
