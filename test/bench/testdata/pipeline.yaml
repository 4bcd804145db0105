apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata: {name: bench}
spec:
  vertices:
    - name: in
      source: {udsource: {container: {image: numastash, args: [source, file], env: [{name: STATE_URL, value: none}]}}}
    - name: parse
      udf: {container: {image: numastash, args: [map, chain]}}
    - name: out
      sink: {udsink: {container: {image: numastash, args: [sink, file], env: [{name: FILE_PATH, value: output}]}}}
  edges:
    - {from: in, to: parse}
    - {from: parse, to: out}
