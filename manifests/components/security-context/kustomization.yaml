# Meets the restricted policy of Pod Security, in every pod that Numaflow makes for the pipeline and its buffers.
# A pod's containers run as one user, since they share their sockets. fsGroup lets that user write to the volumes.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Pipeline}
    patch: |
      - op: add
        path: /spec/templates
        value:
          vertex: &hardened
            securityContext: &pod {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
            containerTemplate: &theirs {securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
            initContainerTemplate: *theirs
          daemon: *hardened
          job: {securityContext: *pod, containerTemplate: *theirs}
      - {op: test, path: /spec/vertices/0/name, value: in}
      - op: add
        path: /spec/vertices/0/source/udsource/container/securityContext
        value: &ours {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
      - {op: test, path: /spec/vertices/1/name, value: parse}
      - {op: add, path: /spec/vertices/1/udf/container/securityContext, value: *ours}
      - {op: test, path: /spec/vertices/2/name, value: out}
      - {op: add, path: /spec/vertices/2/sink/udsink/container/securityContext, value: *ours}
  - patch: |
      apiVersion: numaflow.numaproj.io/v1alpha1
      kind: InterStepBufferService
      metadata: {name: default}
      spec:
        jetstream:
          securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
          containerTemplate: {securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
          reloaderContainerTemplate: {securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
          metricsContainerTemplate: {securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}
