# Parses the gzipped access logs in a bucket, and sends them to Kafka, keyed by client.
# Lines that do not parse go to the bucket's rejected/ folder.
#
#   export S3_ENDPOINT=https://… S3_ACCESS_KEY=… S3_SECRET_KEY=… KAFKA_BROKERS=…
#   numastash run examples/s3-to-kafka/pipeline.yaml --state state --once
#
# On a cluster, the Secret "connections" holds those variables, and the same for the store as STATE_….
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: s3-to-kafka
spec:
  vertices:
    - name: in
      scale: {min: 1, max: 1}
      source:
        udsource:
          container:
            image: numastash:latest
            args: [source, s3]
            envFrom: [{secretRef: {name: connections}}]
            env:
              - {name: S3_BUCKET, value: web-logs}
              - {name: S3_PREFIX, value: access/}
              - {name: STATE_URL, value: s3://web-logs/state}

    - name: parse
      udf:
        container:
          image: numastash:latest
          args: [map, chain]
          env:
            - {name: CHAIN_ON_FAILURE, value: stop}
            - name: CHAIN_STEPS
              value: |
                - grok: {match: {message: "%{COMBINEDAPACHELOG}"}, remove_field: [message]}
                - date: {match: [timestamp, "dd/MMM/yyyy:HH:mm:ss Z"], remove_field: [timestamp]}
                - mutate: {convert: {response: integer, bytes: integer}, copy: {"[@metadata][s3][key]": object}}

    - name: requests
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, kafka]
            envFrom: [{secretRef: {name: connections}}]
            env:
              - {name: KAFKA_TOPIC, value: requests}
              - {name: KAFKA_MESSAGE_KEY, value: "%{clientip}"}
              - {name: KAFKA_COMPRESSION_TYPE, value: zstd}

    - name: failures
      scale: {min: 1}
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, s3]
            envFrom: [{secretRef: {name: connections}}]
            env:
              - {name: S3_BUCKET, value: web-logs}
              - {name: S3_PREFIX, value: rejected/}
              - {name: STATE_URL, value: s3://web-logs/state}

  edges:
    - {from: in, to: parse}
    - from: parse
      to: requests
      conditions: {tags: {operator: not, values: [_failure]}}
    - from: parse
      to: failures
      conditions: {tags: {values: [_failure]}}
