# See "Sizing a vertex" in docs/performance.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Pipeline}
    patch: |
      - {op: test, path: /spec/vertices/0/name, value: in}
      - op: add
        path: /spec/vertices/0/source/udsource/container/resources
        value: {requests: {cpu: 200m, memory: 128Mi}, limits: {cpu: "2", memory: 512Mi}}
      - {op: test, path: /spec/vertices/1/name, value: parse}
      - op: add
        path: /spec/vertices/1/udf/container/resources
        value: {requests: {cpu: 500m, memory: 128Mi}, limits: {cpu: "2", memory: 512Mi}}
      - {op: test, path: /spec/vertices/2/name, value: out}
      - op: add
        path: /spec/vertices/2/sink/udsink/container/resources
        value: {requests: {cpu: 200m, memory: 128Mi}, limits: {cpu: "2", memory: 512Mi}}
  - patch: |
      apiVersion: numaflow.numaproj.io/v1alpha1
      kind: InterStepBufferService
      metadata: {name: default}
      spec:
        jetstream:
          containerTemplate: {resources: {requests: {cpu: 500m, memory: 2Gi}, limits: {memory: 2Gi}}}
