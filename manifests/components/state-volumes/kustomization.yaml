# Keeps the source's checkpoint and the sink's journal on volumes. An s3:// store needs none, and allows more replicas.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [claims.yaml]
patches:
  - target: {kind: Pipeline}
    patch: |
      - {op: test, path: /spec/vertices/0/name, value: in}
      - {op: test, path: /spec/vertices/0/source/udsource/container/env/0/name, value: STATE_URL}
      - {op: replace, path: /spec/vertices/0/source/udsource/container/env/0/value, value: "file:///state"}
      - {op: add, path: /spec/vertices/0/source/udsource/container/volumeMounts, value: [{name: state, mountPath: /state}]}
      - {op: add, path: /spec/vertices/0/volumes, value: [{name: state, persistentVolumeClaim: {claimName: access-log-in}}]}
      - {op: test, path: /spec/vertices/2/name, value: out}
      - {op: test, path: /spec/vertices/2/sink/udsink/container/env/0/name, value: STATE_URL}
      - {op: replace, path: /spec/vertices/2/sink/udsink/container/env/0/value, value: "file:///state"}
      - {op: add, path: /spec/vertices/2/sink/udsink/container/volumeMounts, value: [{name: state, mountPath: /state}]}
      - {op: add, path: /spec/vertices/2/volumes, value: [{name: state, persistentVolumeClaim: {claimName: access-log-out}}]}
