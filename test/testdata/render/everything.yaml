env: {NUMASTASH_ECS_COMPATIBILITY: v8, STATE_ACCESS_KEY: "${STORE_KEY}"}
volumes:
  /var/log/app: {persistentVolumeClaim: {claimName: logs}}
sources:
  devices: {syslog: {port: 9090}, service: syslog}
  app: {file: {path: /var/log/app/*.log, mode: streaming}, steps: [{mutate: {strip: message}}]}
  topic: {kafka: {brokers: "${BROKERS:kafka:9092}", topics: logs, group_id: logs}, replicas: 3}
  posts: {numaflow: {http: {}}}
steps:
  - translate: {source: message, target: level, dictionary_path: testdata/render/levels.yml}
  - dedupe: {fields: [message], period: 1m}
stages:
  enrich: {steps: [{python: {script: pass}}, {throttle: {key: "%{level}", after_count: 5}}]}
  counts: {from: enrich, window: {length: 1m, slide: 10s}, by: [level], max_delay: 5s, replicas: 2, aggregate: {fields: {n: count()}}}
sinks:
  archive: {s3: {endpoint: "http://store:9000", bucket: logs, access_key: "${KEY}", secret_key: "${SECRET}"}}
  errors: {if: '[level] == "error"', file: {path: "/data/%{level}/errors.jsonl"}, fallback: {numaflow: {log: {}}}}
  alerts: {from: counts, if: "[n] > 10", api: {url: "https://alerts/hook"}}
failures: {file: {path: dead.jsonl}}
