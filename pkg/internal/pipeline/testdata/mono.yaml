apiVersion: numaflow.numaproj.io/v1alpha1
kind: MonoVertex
metadata: {name: demo}
spec:
  source: {generator: {}}
  udf: {container: {image: ours, args: [map, parse], env: [{name: PARSE_FIELD, value: message}]}}
  sink: {log: {}}
