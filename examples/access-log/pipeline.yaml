# Parses an Apache access log, and sends server errors, unparsed lines and the rest to three files.
#
#   numastash run examples/access-log/pipeline.yaml
#   numastash run examples/access-log/pipeline.yaml --set in.FILE_PATH='/var/log/apache2/access.log*'
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: access-log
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
              - {name: FILE_PATH, value: examples/access-log/access.log}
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
                - grok: {match: {message: "%{COMBINEDAPACHELOG}"}, remove_field: [message]}
                - date: {match: [timestamp, "dd/MMM/yyyy:HH:mm:ss Z"], remove_field: [timestamp]}
                - mutate: {convert: {response: integer, bytes: integer}}
                - if: '[response] >= 500'
                  then:
                    - mutate: {add_tag: [server-error]}

    - name: server-errors
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/server-errors.jsonl}

    - name: unparsed
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/unparsed.jsonl}

    - name: requests
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/requests.jsonl}

  edges:
    - {from: in, to: parse}
    - from: parse
      to: server-errors
      conditions: {tags: {values: [server-error]}}
    - from: parse
      to: unparsed
      conditions: {tags: {values: [_failure]}}
    - from: parse
      to: requests
      conditions: {tags: {operator: not, values: [server-error, _failure]}}
