sources:
  lines: {stdin: {}}
steps:
  - grok: {match: {message: "^%{WORD:verb} %{STATUS:status:int} %{GREEDYDATA:rest}"}, pattern_definitions: {STATUS: '\d{3}'}}
  - if: '[verb] == "HEAD"'
    then:
      - drop: {}
    else:
      - mutate: {lowercase: [verb]}
sinks:
  all: {file: {path: "$FOLDER/all.jsonl"}}
  alerts: {if: "[status] >= 500", file: {path: "$FOLDER/alerts.jsonl"}}
failures: {file: {path: "$FOLDER/dead.jsonl"}}
