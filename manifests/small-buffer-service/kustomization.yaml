# One small buffer, to try things out. It keeps no second copy, so a lost volume loses the events that are under way.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../buffer-service]
patches:
  - target: {kind: InterStepBufferService}
    patch: |
      - {op: replace, path: /spec/jetstream/replicas, value: 1}
      - {op: replace, path: /spec/jetstream/persistence/volumeSize, value: 1Gi}
      - {op: remove, path: /spec/jetstream/containerTemplate/resources}
