# Gives the source and the sink the variables in the Secret "connections", which you make:
#
#   kubectl create secret generic connections --from-literal=S3_ENDPOINT=… --from-literal=S3_ACCESS_KEY=… --from-literal=S3_SECRET_KEY=…
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Pipeline}
    patch: |
      - {op: test, path: /spec/vertices/0/name, value: in}
      - {op: add, path: /spec/vertices/0/source/udsource/container/envFrom, value: [secretRef: {name: connections}]}
      - {op: test, path: /spec/vertices/2/name, value: out}
      - {op: add, path: /spec/vertices/2/sink/udsink/container/envFrom, value: [secretRef: {name: connections}]}
