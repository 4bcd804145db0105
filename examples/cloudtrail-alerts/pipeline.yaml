# Keeps every event of NHN Cloud's CloudTrail in Object Storage, from the start of today on,
# and prints those that change a role or delete something.
#
#   export CLOUDTRAIL_APPKEY=… CLOUDTRAIL_ACCESS_KEY_ID=… CLOUDTRAIL_SECRET_ACCESS_KEY=…
#   export OBJECT_STORAGE_ACCESS_KEY=… OBJECT_STORAGE_SECRET_KEY=…
#   numastash run examples/cloudtrail-alerts/pipeline.yaml --state state --once
#
# On a cluster, the Secret "connections" holds those variables, and the store's endpoint and keys as STATE_….
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: cloudtrail-alerts
spec:
  vertices:
    - name: in
      scale: {min: 1, max: 1}
      source:
        udsource:
          container:
            image: numastash:latest
            args: [source, cloudtrail]
            envFrom: [{secretRef: {name: connections}}]
            env:
              - {name: CLOUDTRAIL_START, value: "{{ executionTime | startOf: DAY }}"}
              - {name: STATE_URL, value: s3://audit/state}

    - name: classify
      udf:
        container:
          image: numastash:latest
          args: [map, jq]
          env:
            - {name: JQ_MODE, value: tag}
            - name: JQ_EXPRESSION
              value: if .eventId | test("role|delete") then "alert" else "routine" end

    - name: alerts
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, stdout]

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
              - {name: OBJECT_STORAGE_BUCKET, value: audit}
              - {name: OBJECT_STORAGE_PREFIX, value: "events/%{+yyyy-MM-dd}/"}
              - {name: STATE_URL, value: s3://audit/state}

  edges:
    - {from: in, to: classify}
    # An event that jq cannot classify deserves a look too.
    - from: classify
      to: alerts
      conditions: {tags: {operator: or, values: [alert, _failure]}}
    - {from: classify, to: archive}
