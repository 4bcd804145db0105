# For the Prometheus Operator and Grafana. Apply it once: it serves the pipelines of all namespaces.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [pod-monitor.yaml, alerts.yaml]
configMapGenerator:
  - name: numastash-dashboard
    files: [numastash.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"} # Grafana's sidecar loads the ConfigMaps that have it
