apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata: {name: demo}
spec:
  vertices:
    - name: in
      source: {generator: {}}
    - name: work
      udf:
        container:
          image: ours
          args: [map, parse]
          env:
            - {name: PARSE_FIELD, value: message}
    - name: out
      sink: {log: {}}
  edges:
    - {from: in, to: work}
    - {from: work, to: out}
