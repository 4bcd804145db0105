sources:
  shippers: {beats: {port: 5044}}
steps:
  - json: {source: message}
sinks:
  search: {if: "[level]", opensearch: {hosts: search}}
failures: {file: {path: dead/row.jsonl}}
