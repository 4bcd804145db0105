apiVersion: numaflow.numaproj.io/v1alpha1
kind: MonoVertex
metadata: {name: bench}
spec:
  source: {udsource: {container: {image: numastash, args: [source, beats]}}}
  sink: {udsink: {container: {image: numastash, args: [sink, file], env: [{name: FILE_PATH, value: output}]}}}
