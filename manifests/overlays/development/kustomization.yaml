# The least that runs: one small buffer, and no state, so a new pod reads all its input again.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base/buffer-service, ../../base/pipeline]
components: [../../components/credentials, ../../components/security-context]
images:
  - {name: numastash, newTag: latest}
patches:
  - target: {kind: InterStepBufferService}
    patch: |
      - {op: replace, path: /spec/jetstream/replicas, value: 1}
      - {op: replace, path: /spec/jetstream/persistence/volumeSize, value: 1Gi}
