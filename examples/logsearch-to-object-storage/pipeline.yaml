# Parses the access logs in NHN Cloud's Log & Crash Search, from the start of today on, and archives
# them in Object Storage, by day. Logs that do not parse go to the bucket's rejected/ folder.
#
#   export LOGSEARCH_APPKEY=… LOGSEARCH_ACCESS_KEY_ID=… LOGSEARCH_SECRET_ACCESS_KEY=…
#   export OBJECT_STORAGE_ACCESS_KEY=… OBJECT_STORAGE_SECRET_KEY=…
#   numastash run examples/logsearch-to-object-storage/pipeline.yaml --state state --once
#
# On a cluster, the Secret "connections" holds those variables, and the store's endpoint and keys as STATE_….
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: logsearch-to-object-storage
spec:
  vertices:
    - name: in
      scale: {min: 1, max: 1}
      source:
        udsource:
          container:
            image: numastash:latest
            args: [source, logsearch]
            envFrom: [{secretRef: {name: connections}}]
            env:
              - {name: LOGSEARCH_START, value: "{{ executionTime | startOf: DAY }}"}
              - {name: LOGSEARCH_INTERVAL, value: 15m}
              - {name: STATE_URL, value: s3://web-logs/state}

    - name: parse
      udf:
        container:
          image: numastash:latest
          args: [map, grok]
          env:
            - {name: GROK_MATCH, value: '{body: "%{COMBINEDAPACHELOG}"}'}
            - {name: GROK_REMOVE_FIELD, value: body}

    - name: archive
      scale: {min: 1}
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, object-storage]
            envFrom: [{secretRef: {name: connections}}]
            env:
              - {name: OBJECT_STORAGE_REGION, value: KR1}
              - {name: OBJECT_STORAGE_BUCKET, value: web-logs}
              - {name: OBJECT_STORAGE_PREFIX, value: "requests/%{+yyyy-MM-dd}/"}
              - {name: STATE_URL, value: s3://web-logs/state}

    - name: failures
      scale: {min: 1}
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, object-storage]
            envFrom: [{secretRef: {name: connections}}]
            env:
              - {name: OBJECT_STORAGE_REGION, value: KR1}
              - {name: OBJECT_STORAGE_BUCKET, value: web-logs}
              - {name: OBJECT_STORAGE_PREFIX, value: rejected/}
              - {name: STATE_URL, value: s3://web-logs/state}

  edges:
    - {from: in, to: parse}
    - from: parse
      to: archive
      conditions: {tags: {operator: not, values: [_failure]}}
    - from: parse
      to: failures
      conditions: {tags: {values: [_failure]}}
