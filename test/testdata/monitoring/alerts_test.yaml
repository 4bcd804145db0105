# For promtool test rules. Each test has nodes that must raise the alert, and nodes that must not.
rule_files: [alerts.yaml]
tests:
  - name: lag
    interval: 1m
    input_series:
      - {series: 'numastash_source_lag_seconds{id="behind",vertex="in",pipeline="web"}', values: 600x8 0 600x10}
      - {series: 'numastash_source_lag_seconds{id="caught up"}', values: 900x5 2x14}
    alert_rule_test:
      - alertname: NumastashSourceLags
        eval_time: 15m
        exp_alerts:
          - exp_labels: {id: behind, vertex: in, pipeline: web, severity: warning}
            exp_annotations:
              summary: The source in of web is 10m 0s behind.
              description: Look for a node that retries, or for the step that takes the most time.

  - name: backlog
    interval: 1m
    input_series:
      - {series: 'numastash_source_backlog_events{id="topic"}', values: 0+5000x40}
      - {series: 'numastash_source_backlog_bytes{id="files"}', values: 0+5000000x40}
      - {series: 'numastash_source_backlog_events{id="small"}', values: 0+10x40}
      - {series: 'numastash_source_backlog_events{id="shrinks"}', values: 900000-5000x40}
      - {series: 'numastash_source_backlog_bytes{id="one burst"}', values: 0x20 900000000x20}
    promql_expr_test:
      - expr: &firing count by (alertname, id) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="NumastashBacklogGrows",id="topic"}', value: 1}
          - {labels: '{alertname="NumastashBacklogGrows",id="files"}', value: 1}

  - name: retries
    interval: 1m
    input_series:
      - {series: 'numastash_retries_total{id="down"}', values: 0x25 0+12x14}
      - {series: 'numastash_events_out_total{id="down"}', values: 0+100x25 2500x14}
      - {series: 'numastash_retries_total{id="busy"}', values: 0+1x40}
      - {series: 'numastash_events_out_total{id="busy"}', values: 0+100x40}
      - {series: 'numastash_retries_total{id="idle, with one retry"}', values: 0x35 1x4}
      - {series: 'numastash_events_out_total{id="idle, with one retry"}', values: 7x40}
    promql_expr_test:
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="NumastashRetriesWithoutProgress",id="down"}', value: 1}
          - {labels: '{alertname="NumastashKeepsRetrying",id="busy"}', value: 1}

  - name: failures
    interval: 1m
    input_series:
      - {series: 'numastash_events_in_total{id="grok"}', values: 0+100x20}
      - {series: 'numastash_events_failed_total{id="grok"}', values: 0+10x20}
      - {series: 'numastash_events_in_total{id="date"}', values: 0+100x20}
      - {series: 'numastash_events_failed_total{id="date"}', values: 0+1x20}
      - {series: 'numastash_events_in_total{id="sink"}', values: 0+100x20}
      - {series: 'numastash_events_failed_total{id="sink"}', values: 0+50x20}
      - {series: 'numastash_events_rejected_total{id="sink"}', values: 0x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="NumastashEventsFail",id="grok"}', value: 1}

  - name: single events
    interval: 1m
    input_series:
      - {series: 'numastash_events_rejected_total{id="now"}', values: 0x35 1x4}
      - {series: 'numastash_events_rejected_total{id="new pod"}', values: _x35 1x5}
      - {series: 'numastash_events_rejected_total{id="long ago"}', values: 0 3x39}
      - {series: 'numastash_loss_warnings_total{id="now"}', values: 0x35 1x4}
      - {series: 'numastash_loss_warnings_total{id="new pod"}', values: _x35 1x5}
      - {series: 'numastash_loss_warnings_total{id="long ago"}', values: 0 3x39}
      - {series: 'numastash_events_late_total{id="now"}', values: 0x35 1x4}
      - {series: 'numastash_events_late_total{id="new pod"}', values: _x35 1x5}
      - {series: 'numastash_events_late_total{id="long ago"}', values: 0 3x39}
    promql_expr_test:
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="NumastashSinkRejectsEvents",id="now"}', value: 1}
          - {labels: '{alertname="NumastashSinkRejectsEvents",id="new pod"}', value: 1}
          - {labels: '{alertname="NumastashEventsMayBeLost",id="now"}', value: 1}
          - {labels: '{alertname="NumastashEventsMayBeLost",id="new pod"}', value: 1}
          - {labels: '{alertname="NumastashEventsAreLate",id="now"}', value: 1}
          - {labels: '{alertname="NumastashEventsAreLate",id="new pod"}', value: 1}
