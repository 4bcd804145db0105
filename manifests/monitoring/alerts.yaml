apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: numastash
spec:
  groups:
    - name: numastash
      rules:
        - alert: NumastashSourceLags
          # Between two batches, the lag can be 0 for a moment.
          expr: max_over_time(numastash_source_lag_seconds[2m]) > 300
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: The source {{ $labels.vertex }} of {{ $labels.pipeline }} is {{ $value | humanizeDuration }} behind.
            description: Look for a node that retries, or for the step that takes the most time.

        - alert: NumastashBacklogGrows
          expr: |
            min_over_time(numastash_source_backlog_events[5m]) > max_over_time(numastash_source_backlog_events[5m] offset 10m) > 10000
            or
            min_over_time(numastash_source_backlog_bytes[5m]) > max_over_time(numastash_source_backlog_bytes[5m] offset 10m) > 10e6
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: The source {{ $labels.vertex }} of {{ $labels.pipeline }} gets more than the pipeline takes.
            description: Add replicas or CPU to the slowest vertex, before the upstream deletes what is unread.

        - alert: NumastashRetriesWithoutProgress
          expr: rate(numastash_retries_total[5m]) > 0 and rate(numastash_events_out_total[5m]) == 0
          for: 6m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.id }} in {{ $labels.vertex }} of {{ $labels.pipeline }} keeps trying, and no event gets through."
            description: Its server is down or refuses it, or a rejected event blocks the sink. The log of {{ $labels.pod }} has the reason.

        - alert: NumastashKeepsRetrying
          expr: rate(numastash_retries_total[5m]) > 0 and rate(numastash_events_out_total[5m]) > 0
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.id }} in {{ $labels.vertex }} of {{ $labels.pipeline }} has needed retries for half an hour."
            description: Its server is overloaded, or the journal of an s3 sink cannot be uploaded. The log of {{ $labels.pod }} has the reason.

        - alert: NumastashSinkRejectsEvents
          # The second part finds what a new pod counted before its first scrape, which is no increase.
          expr: |
            increase(numastash_events_rejected_total[15m]) > 0
            or (numastash_events_rejected_total > 0 unless numastash_events_rejected_total offset 15m)
          labels: {severity: warning}
          annotations:
            summary: The destination of {{ $labels.vertex }} in {{ $labels.pipeline }} rejects events.
            description: The log of {{ $labels.pod }} and the dead letters have the reason.

        - alert: NumastashEventsFail
          # Only sinks count rejected events, and their failures have the alerts above.
          expr: |
            rate(numastash_events_failed_total[5m]) / rate(numastash_events_in_total[5m]) > 0.05
            unless numastash_events_rejected_total
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.id }} in {{ $labels.vertex }} of {{ $labels.pipeline }} fails on {{ $value | humanizePercentage }} of its events."
            description: The input's format may have changed. The log of {{ $labels.pod }} has the reason.

        - alert: NumastashEventsMayBeLost
          expr: |
            increase(numastash_loss_warnings_total[15m]) > 0
            or (numastash_loss_warnings_total > 0 unless numastash_loss_warnings_total offset 15m)
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.vertex }} of {{ $labels.pipeline }} has met a sign that events may be gone."
            description: The log of {{ $labels.pod }} says what it saw.

        - alert: NumastashEventsAreLate
          expr: |
            increase(numastash_events_late_total[15m]) > 0
            or (numastash_events_late_total > 0 unless numastash_events_late_total offset 15m)
          labels: {severity: warning}
          annotations:
            summary: Events reach {{ $labels.vertex }} of {{ $labels.pipeline }} too late for their windows.
            description: They are missing from the results. Raise max_delay, which is watermark.maxDelay in Numaflow's YAML.
