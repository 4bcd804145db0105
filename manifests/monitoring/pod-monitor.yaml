apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: numastash
spec:
  namespaceSelector: {any: true}
  selector:
    matchLabels: {app.kubernetes.io/part-of: numaflow}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [vertex, mono-vertex]}
  # Each container of a pod has a port of its own, and a MonoVertex has up to six.
  podMetricsEndpoints:
    - port: numastash
      relabelings: &pipeline
        # A pod has one of these two labels.
        - sourceLabels:
            - __meta_kubernetes_pod_label_numaflow_numaproj_io_pipeline_name
            - __meta_kubernetes_pod_label_numaflow_numaproj_io_mono_vertex_name
          regex: (.*);(.*)
          replacement: $1$2
          targetLabel: pipeline
    - {port: numastash-2, relabelings: *pipeline}
    - {port: numastash-3, relabelings: *pipeline}
    - {port: numastash-4, relabelings: *pipeline}
    - {port: numastash-5, relabelings: *pipeline}
    - {port: numastash-6, relabelings: *pipeline}
