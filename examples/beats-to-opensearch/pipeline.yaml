# Takes an access log from Filebeat, parses it, and indexes it in OpenSearch. A line that does not parse is indexed too, with its tag.
# A document that the server refuses goes to a file, with the server's reason.
#
#   numastash run examples/beats-to-opensearch/pipeline.yaml --set search.OPENSEARCH_HOSTS=http://localhost:9200
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: beats-to-opensearch
spec:
  vertices:
    - name: shippers
      scale: {min: 1}
      source:
        udsource:
          container:
            image: numastash:latest
            args: [source, beats]
            env:
              - {name: BEATS_PORT, value: "5044"}

    - name: parse
      udf:
        container:
          image: numastash:latest
          args: [map, chain]
          env:
            - name: CHAIN_STEPS
              value: |
                # Filebeat describes itself in agent, which is also the pattern's name for the browser.
                - mutate: {rename: {agent: shipper}}
                - grok: {match: {message: "%{COMBINEDAPACHELOG}"}}
                - date: {match: [timestamp, "dd/MMM/yyyy:HH:mm:ss Z"], remove_field: [timestamp]}
                - mutate: {convert: {response: integer, bytes: integer}}

    - name: search
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, opensearch]
            env:
              - {name: OPENSEARCH_HOSTS, value: "http://opensearch:9200"}
              - {name: OPENSEARCH_INDEX, value: "web-%{+yyyy.MM.dd}"}
              - {name: OPENSEARCH_ON_REJECT, value: forward}
        onSuccess:
          udsink:
            container:
              image: numastash:latest
              args: [sink, file]
              env:
                - {name: FILE_PATH, value: out/refused.jsonl}

  edges:
    - {from: shippers, to: parse}
    - {from: parse, to: search}
---
apiVersion: v1
kind: Service
metadata:
  name: beats-to-opensearch
spec:
  selector:
    numaflow.numaproj.io/pipeline-name: beats-to-opensearch
    numaflow.numaproj.io/vertex-name: shippers
  ports:
    - {name: beats, port: 5044}
