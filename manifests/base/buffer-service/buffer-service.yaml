# The buffers between vertices. A namespace's Pipelines use the one named default; a MonoVertex needs none.
apiVersion: numaflow.numaproj.io/v1alpha1
kind: InterStepBufferService
metadata:
  name: default
spec:
  jetstream:
    version: latest
    replicas: 3
    persistence: {volumeSize: 10Gi}
