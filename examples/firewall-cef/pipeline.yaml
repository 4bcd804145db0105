# Parses a firewall's CEF, and routes it by severity, which a device may write as a number or as a word.
#
#   numastash run examples/firewall-cef/pipeline.yaml
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: firewall-cef
spec:
  vertices:
    - name: in
      scale: {min: 1, max: 1}
      source:
        udsource:
          container:
            image: numastash:latest
            args: [source, file]
            env:
              - {name: FILE_PATH, value: examples/firewall-cef/firewall.log}
              - {name: STATE_URL, value: none}

    - name: parse
      udf:
        container:
          image: numastash:latest
          args: [map, chain]
          env:
            - {name: CHAIN_ON_FAILURE, value: stop}
            - name: CHAIN_STEPS
              value: |
                - cef: {accept_empty_extensions: true}
                - date: {match: [rt, ISO8601], remove_field: [rt]}
                - route:
                    rules:
                      high: '[severity] in [7, 8, 9, 10, "High", "Very-High"]'
                      medium: '[severity] in [4, 5, 6, "Medium"]'
                    default: low

    - name: alerts
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/alerts.jsonl}

    - name: review
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/review.jsonl}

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
    - {from: in, to: parse}
    - from: parse
      to: alerts
      conditions: {tags: {values: [high]}}
    - from: parse
      to: review
      conditions: {tags: {values: [medium]}}
    - from: parse
      to: archive
      conditions: {tags: {operator: not, values: [high, medium, _failure]}}
    - from: parse
      to: unparsed
      conditions: {tags: {values: [_failure]}}
