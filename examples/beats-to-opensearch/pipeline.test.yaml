tests:
  - name: a request is parsed, and another line is indexed with its tag
    in:
      - 192.0.2.17 - - [04/Mar/2026:05:06:07 +0000] "GET /cart HTTP/1.1" 200 512 "-" "curl/8.5"
      - signal process started
    out:
      search:
        - has: {request: /cart, response: 200, "@timestamp": "2026-03-04T05:06:07.000Z"}
        - has: {message: signal process started, tags: [beats_input_codec_plain_applied, _grokparsefailure]}
