apiVersion: numaflow.numaproj.io/v1alpha1
kind: MonoVertex
metadata: {name: bench}
spec:
  source: {udsource: {container: {image: numastash, args: [source, file], env: [{name: FILE_MODE, value: streaming}]}}}
  sink: {udsink: {container: {image: numastash, args: [sink, opensearch], env: [{name: OPENSEARCH_INDEX, value: web}]}}}
