# Archives the requests that s3-to-kafka produces as Parquet, under the hour of each event's own time.
# An event that does not fit the schema goes to the bucket's rejected/ folder, as JSON.
#
#   export S3_ENDPOINT=https://… S3_ACCESS_KEY=… S3_SECRET_KEY=… KAFKA_BROKERS=…
#   numastash run examples/kafka-to-s3/pipeline.yaml --state state --once
#
# On a cluster, the Secret "connections" holds those variables, and the same for the store as STATE_….
apiVersion: numaflow.numaproj.io/v1alpha1
kind: MonoVertex
metadata:
  name: kafka-to-s3
spec:
  scale: {min: 1, max: 4}
  source:
    udsource:
      container:
        image: numastash:latest
        args: [source, kafka]
        envFrom: [{secretRef: {name: connections}}]
        env:
          - {name: KAFKA_TOPICS, value: requests}
          - {name: KAFKA_AUTO_OFFSET_RESET, value: earliest}
  sink:
    udsink:
      container:
        image: numastash:latest
        args: [sink, s3]
        envFrom: [{secretRef: {name: connections}}]
        env:
          - {name: S3_BUCKET, value: archive}
          - {name: S3_PREFIX, value: "requests/date=%{+yyyy-MM-dd}/hour=%{+HH}/"}
          - {name: S3_CODEC, value: parquet}
          - name: S3_PARQUET_SCHEMA
            value: '{"@timestamp": timestamp, clientip: string, verb: string, request: string, response: long, bytes: long}'
          - {name: S3_SIZE_FILE, value: "67108864"}
          - {name: S3_TIME_FILE, value: 10m}
          - {name: S3_ON_REJECT, value: fallback}
          - {name: STATE_URL, value: s3://archive/state}
    fallback:
      udsink:
        container:
          image: numastash:latest
          args: [sink, s3]
          envFrom: [{secretRef: {name: connections}}]
          env:
            - {name: S3_BUCKET, value: archive}
            - {name: S3_PREFIX, value: rejected/}
