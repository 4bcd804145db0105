apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: access-log
spec:
  selector:
    matchLabels: {numaflow.numaproj.io/pipeline-name: access-log}
  podMetricsEndpoints:
    - port: numastash
