# Stores each sensor's five-minute averages in the table of averages.sql, with the gaps of each hour filled in.
# A reading is a message such as {"sensor": "boiler", "at": "2026-03-02T09:01:30Z", "celsius": 61.5}.
#
#   export MQTT_BROKER=mqtt://… JDBC_CONNECTION_STRING=jdbc:postgresql://…/plant JDBC_USER=… JDBC_PASSWORD=…
#   numastash run examples/sensors/pipeline.yaml --state state
#
# On a cluster, the Secret "connections" holds those variables.
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: sensors
spec:
  watermark:
    maxDelay: 1m # a reading that comes later than this after newer ones is set aside
    idleSource: {threshold: 10m, incrementBy: 1m, stepInterval: 1m}
  vertices:
    - name: readings
      scale: {min: 1, max: 1}
      source:
        udsource:
          container:
            image: numastash:latest
            args: [source, mqtt]
            envFrom: [{secretRef: {name: connections}}]
            env:
              - {name: MQTT_TOPICS, value: "sensors/#"}
        transformer:
          container:
            image: numastash:latest
            args: [transform, chain]
            env:
              - {name: CHAIN_ON_FAILURE, value: stop}
              - name: CHAIN_STEPS
                value: |
                  - date: {match: [at, ISO8601]}
                  - quality:
                      rules:
                        - {field: sensor, not_null: true}
                        - {field: at, not_null: true}
                        - {field: celsius, not_null: true, min: -50, max: 150}

    # A cluster would drop a late event unseen. This gives it the tag _late, and an edge to take.
    - name: on-time
      udf:
        container:
          image: numastash:latest
          args: [map, late]

    - name: average
      udf:
        container:
          image: numastash:latest
          args: [reduce, aggregate]
          env:
            - {name: AGGREGATE_GROUP_BY, value: sensor}
            - {name: AGGREGATE_FIELDS, value: "{celsius: avg(celsius), readings: count()}"}
            - {name: AGGREGATE_TIME, value: start}
            - {name: AGGREGATE_TIME_FIELD, value: period}
        groupBy:
          window:
            fixed: {length: 5m}
          storage:
            persistentVolumeClaim: {volumeSize: 1Gi, accessMode: ReadWriteOnce}

    - name: complete
      udf:
        container:
          image: numastash:latest
          args: [reduce, complete]
          env:
            - {name: COMPLETE_FIELD, value: period}
            - {name: COMPLETE_STEP, value: 5m}
            - {name: COMPLETE_GROUP_BY, value: sensor}
        groupBy:
          window:
            fixed: {length: 1h}
          storage:
            persistentVolumeClaim: {volumeSize: 1Gi, accessMode: ReadWriteOnce}

    - name: fill
      udf:
        container:
          image: numastash:latest
          args: [reduce, fill]
          env:
            - {name: FILL_FIELDS, value: "{celsius: linear, readings: 0}"}
            - {name: FILL_ALONG, value: period}
            - {name: FILL_GROUP_BY, value: sensor}
        groupBy:
          window:
            fixed: {length: 1h}
          storage:
            persistentVolumeClaim: {volumeSize: 1Gi, accessMode: ReadWriteOnce}

    - name: averages
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, jdbc]
            envFrom: [{secretRef: {name: connections}}]
            env:
              - {name: JDBC_TABLE, value: averages}
              - {name: JDBC_KEYS, value: "[sensor, period]"}

    - name: rejected
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/rejected-readings.jsonl}

  edges:
    - {from: readings, to: on-time, conditions: &passed {tags: {operator: not, values: [_failure]}}}
    - {from: on-time, to: average, conditions: *passed}
    - {from: average, to: complete, conditions: *passed}
    - {from: complete, to: fill, conditions: *passed}
    - {from: fill, to: averages, conditions: *passed}
    - {from: readings, to: rejected, conditions: &failed {tags: {values: [_failure]}}}
    - {from: on-time, to: rejected, conditions: *failed}
    - {from: average, to: rejected, conditions: *failed}
    - {from: complete, to: rejected, conditions: *failed}
    - {from: fill, to: rejected, conditions: *failed}
