stubs:
  geoip: {set: {"[geoip][city_name]": Salem}}
tests:
  - name: a request is indexed, and another line becomes a dead letter
    in:
      - 192.0.2.17 - - [04/Mar/2026:05:06:07 +0000] "GET /cart HTTP/1.1" 200 512 "-" "curl/8.5.0"
      - signal process started
    out:
      search:
        - has: {request: /cart, response: 200, "[ua][name]": curl, "@timestamp": "2026-03-04T05:06:07.000Z"}
      failures:
        - has: {"[event][message]": signal process started, "[failure][step]": 1-grok}
