name: nginx
sources:
  log: {file: {path: /var/log/nginx/access.log, mode: streaming}}
steps:
  - grok: {match: {message: "%{COMBINEDAPACHELOG}"}, remove_field: [message]}
  - date: {match: [timestamp, "dd/MMM/yyyy:HH:mm:ss Z"], remove_field: [timestamp]}
  - mutate: {convert: {response: integer, bytes: integer}}
  - geoip: {source: clientip, database: /usr/share/GeoIP/GeoLite2-City.mmdb, tag_on_failure: []}
  - useragent: {source: agent, target: ua}
sinks:
  search: {opensearch: {hosts: "${SEARCH_URL}", index: "nginx-%{+yyyy.MM.dd}", user: ingest, password: "${SEARCH_PASSWORD}"}}
failures: {file: {path: dead/nginx.jsonl}}
