# Reads containers' logs as the runtime writes them, joins split lines and Java's stack traces, parses the lines that
# are JSON, and exports all as OpenTelemetry's logs. On a Kubernetes node, run it with the node's own folder:
#
#   numastash run examples/container-logs-to-otlp/pipeline.yaml --state /var/lib/numastash \
#     --set source.FILE_PATH='/var/log/pods/*/*/*.log' --set source.FILE_MODE=streaming
apiVersion: numaflow.numaproj.io/v1alpha1
kind: MonoVertex
metadata:
  name: container-logs-to-otlp
spec:
  scale: {min: 1, max: 1}
  source:
    udsource:
      container:
        image: numastash:latest
        args: [source, file]
        env:
          - {name: FILE_PATH, value: "examples/container-logs-to-otlp/pods/*/*/*.log"}
          - {name: FILE_CODEC, value: cri}
          - {name: FILE_MULTILINE_PATTERN, value: '^\s|^Caused by: '}
          - {name: FILE_CRI_JSON_FIELD, value: json}
          - {name: STATE_URL, value: none}
  udf:
    container:
      image: numastash:latest
      args: [map, mutate]
      env:
        - {name: MUTATE_RENAME, value: '{"[json][msg]": message, "[json][level]": level}'}
  sink:
    udsink:
      container:
        image: numastash:latest
        args: [sink, otlp]
        env:
          - {name: OTLP_ENDPOINT, value: "http://otel-collector:4318"}
