# Names the network that each login came from, with Python. A login without a valid address goes to a file of its own.
#
#   numastash run examples/python-enrichment/pipeline.yaml
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: python-enrichment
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
              - {name: FILE_PATH, value: examples/python-enrichment/logins.jsonl}
              - {name: FILE_CODEC, value: json}
              - {name: STATE_URL, value: none}

    - name: enrich
      udf:
        container:
          image: numastash:python # make image TARGET=python
          args: [map, python]
          env:
            - {name: PYTHON_FORMAT, value: json}
            - name: PYTHON_SCRIPT
              value: |
                import json
                from ipaddress import ip_address, ip_network

                networks = {"office": "10.2.0.0/16", "build farm": "2001:db8:10::/48"}
                login = json.loads(inputData)
                address = ip_address(login["address"])
                login["network"] = next((name for name, block in networks.items() if address in ip_network(block)), "outside")
                outputData = json.dumps(login, separators=(",", ":"))

    - name: enriched
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/logins.jsonl}

    - name: failed
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/failed.jsonl}

  edges:
    - {from: in, to: enrich}
    - from: enrich
      to: enriched
      conditions: {tags: {operator: not, values: [_failure]}}
    - from: enrich
      to: failed
      conditions: {tags: {values: [_failure]}}
