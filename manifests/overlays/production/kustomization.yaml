apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base/buffer-service, ../../base/pipeline]
components:
  - ../../components/credentials
  - ../../components/state-volumes
  - ../../components/security-context
  - ../../components/resources
  - ../../components/metrics
images:
  - {name: numastash, newName: your-registry/numastash, newTag: your-version}
