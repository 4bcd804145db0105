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
    # These meet the restricted policy of Pod Security.
    securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
    containerTemplate:
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      resources: {requests: {cpu: 500m, memory: 2Gi}, limits: {memory: 2Gi}}
    reloaderContainerTemplate: {securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
    metricsContainerTemplate: {securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
