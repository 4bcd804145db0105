# Runs each vertex's containers as one user without privileges. They must share it, since they share their sockets.
# fsGroup lets that user write to the volumes.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Pipeline}
    patch: |
      - {op: test, path: /spec/vertices/0/name, value: in}
      - op: add
        path: /spec/vertices/0/securityContext
        value: &pod {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      - op: add
        path: /spec/vertices/0/source/udsource/container/securityContext
        value: &container {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
      - {op: test, path: /spec/vertices/1/name, value: parse}
      - {op: add, path: /spec/vertices/1/securityContext, value: *pod}
      - {op: add, path: /spec/vertices/1/udf/container/securityContext, value: *container}
      - {op: test, path: /spec/vertices/2/name, value: out}
      - {op: add, path: /spec/vertices/2/securityContext, value: *pod}
      - {op: add, path: /spec/vertices/2/sink/udsink/container/securityContext, value: *container}
