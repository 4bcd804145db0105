# Receives syslog over UDP and TCP, and keeps errors, everything else, and what is no syslog in a file each.
#
#   numastash run examples/syslog-by-severity/pipeline.yaml
#   logger -n 127.0.0.1 -P 5514 -p user.err "disk full"
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: syslog-by-severity
spec:
  vertices:
    - name: senders
      scale: {min: 1}
      source:
        udsource:
          container:
            image: numastash:latest
            args: [source, syslog]
            env:
              - {name: SYSLOG_PORT, value: "5514"}

    - name: route
      udf:
        container:
          image: numastash:latest
          args: [map, route]
          env:
            - {name: ROUTE_RULES, value: "{urgent: '[severity] <= 3'}"}
            - {name: ROUTE_DEFAULT, value: ordinary}

    - name: errors
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/errors.jsonl}

    - name: archive
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/archive.jsonl}

    - name: unparsed
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/unparsed.jsonl}

  edges:
    - {from: senders, to: route}
    - from: route
      to: errors
      conditions: {tags: {values: [urgent]}}
    - from: route
      to: archive
      conditions: {tags: {operator: not, values: [urgent, _failure]}}
    - from: route
      to: unparsed
      conditions: {tags: {values: [_failure]}}
---
apiVersion: v1
kind: Service
metadata:
  name: syslog-by-severity
spec:
  selector:
    numaflow.numaproj.io/pipeline-name: syslog-by-severity
    numaflow.numaproj.io/vertex-name: senders
  ports:
    - {name: tcp, port: 514, targetPort: 5514}
    - {name: udp, port: 514, targetPort: 5514, protocol: UDP}
