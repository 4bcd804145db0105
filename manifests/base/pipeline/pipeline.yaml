# Parses the access logs of one bucket into another. The components know its vertices by their places.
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
            image: numastash
            args: [source, s3]
            env:
              - {name: STATE_URL, value: none}
              - {name: S3_BUCKET, value: web-logs}

    - name: parse
      scale: {min: 1, max: 4}
      udf:
        container:
          image: numastash
          args: [map, chain]
          env:
            - {name: CHAIN_ON_FAILURE, value: stop}
            - name: CHAIN_STEPS
              value: |
                - grok: {match: {message: "%{COMBINEDAPACHELOG}"}, remove_field: [message]}
                - date: {match: [timestamp, "dd/MMM/yyyy:HH:mm:ss Z"], remove_field: [timestamp]}
                - mutate: {convert: {response: integer, bytes: integer}}

    - name: out
      scale: {min: 1, max: 1}
      sink:
        udsink:
          container:
            image: numastash
            args: [sink, s3]
            env:
              - {name: STATE_URL, value: none}
              - {name: S3_BUCKET, value: requests}
              - {name: S3_PREFIX, value: "%{+yyyy-MM-dd}/"}

  edges:
    - {from: in, to: parse}
    - {from: parse, to: out}
