# Serves each node's metrics, and has the Prometheus Operator scrape them.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [pod-monitor.yaml]
patches:
  - target: {kind: Pipeline}
    patch: |
      - {op: test, path: /spec/vertices/0/name, value: in}
      - {op: add, path: /spec/vertices/0/source/udsource/container/env/-, value: {name: NUMASTASH_METRICS_ADDR, value: ":9090"}}
      - {op: add, path: /spec/vertices/0/source/udsource/container/ports, value: [{name: numastash, containerPort: 9090}]}
      - {op: test, path: /spec/vertices/1/name, value: parse}
      - {op: add, path: /spec/vertices/1/udf/container/env/-, value: {name: NUMASTASH_METRICS_ADDR, value: ":9090"}}
      - {op: add, path: /spec/vertices/1/udf/container/ports, value: [{name: numastash, containerPort: 9090}]}
      - {op: test, path: /spec/vertices/2/name, value: out}
      - {op: add, path: /spec/vertices/2/sink/udsink/container/env/-, value: {name: NUMASTASH_METRICS_ADDR, value: ":9090"}}
      - {op: add, path: /spec/vertices/2/sink/udsink/container/ports, value: [{name: numastash, containerPort: 9090}]}
