# Counts an Apache access log's requests for each hour and status.
#
#   numastash run examples/hourly-status/pipeline.yaml
#   numastash run examples/hourly-status/pipeline.yaml --set in.FILE_PATH=/var/log/apache2/access.log
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: hourly-status
spec:
  watermark:
    # A line is written when its request ends, so it may be older than those before it.
    maxDelay: 2m
    # A cluster knows no end of input, so this closes the last window once the log has been quiet.
    idleSource: {threshold: 5m, incrementBy: 5m, stepInterval: 1m}
  vertices:
    - name: in
      scale: {min: 1, max: 1}
      source:
        udsource:
          container:
            image: numastash:latest
            args: [source, file]
            env:
              - {name: FILE_PATH, value: examples/hourly-status/access.log}
              - {name: STATE_URL, value: none}
        # Only a transformer can make @timestamp the event time, which the windows follow.
        transformer:
          container:
            image: numastash:latest
            args: [transform, chain]
            env:
              - {name: CHAIN_ON_FAILURE, value: stop}
              - name: CHAIN_STEPS
                value: |
                  - grok: {match: {message: "%{COMBINEDAPACHELOG}"}, remove_field: [message]}
                  - date: {match: [timestamp, "dd/MMM/yyyy:HH:mm:ss Z"], remove_field: [timestamp]}
                  - mutate: {convert: {response: integer, bytes: integer}}

    # A cluster would drop a late event unseen. This gives it the tag _late, and an edge to take.
    - name: on-time
      udf:
        container:
          image: numastash:latest
          args: [map, late]

    - name: count
      udf:
        container:
          image: numastash:latest
          args: [reduce, aggregate]
          env:
            - {name: AGGREGATE_GROUP_BY, value: response}
            - {name: AGGREGATE_FIELDS, value: "{requests: count(), bytes: sum(bytes)}"}
            - {name: AGGREGATE_TIME, value: start}
        groupBy:
          window:
            fixed: {length: 1h}
          storage:
            persistentVolumeClaim: {volumeSize: 1Gi, accessMode: ReadWriteOnce}

    - name: hourly
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/hourly-status.jsonl}

    - name: uncounted
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/uncounted.jsonl}

  edges:
    - from: in
      to: on-time
      conditions: {tags: {operator: not, values: [_failure]}}
    - from: on-time
      to: uncounted
      conditions: {tags: {values: [_failure]}}
    - from: on-time
      to: count
      conditions: {tags: {operator: not, values: [_failure]}}
    - from: in
      to: uncounted
      conditions: {tags: {values: [_failure]}}
    - from: count
      to: hourly
      conditions: {tags: {operator: not, values: [_failure]}}
    - from: count
      to: uncounted
      conditions: {tags: {values: [_failure]}}
