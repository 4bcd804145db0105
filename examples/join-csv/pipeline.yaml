# Joins orders with their customers, masks who those are, and writes the result as Parquet.
#
#   MASK_KEY=$(openssl rand -base64 32) numastash run examples/join-csv/pipeline.yaml
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: join-csv
spec:
  watermark:
    # A cluster knows no end of input, so it closes the session once both files have been quiet.
    idleSource: {threshold: 1m, incrementBy: 1m, stepInterval: 10s, initSourceDelay: 5m}
  vertices:
    - name: orders
      scale: {min: 1, max: 1}
      source:
        udsource:
          container:
            image: numastash:latest
            args: [source, file]
            env:
              - {name: FILE_PATH, value: examples/join-csv/orders.csv}
              - {name: FILE_CODEC, value: csv}
              - {name: FILE_TYPE, value: orders}
              - {name: STATE_URL, value: none}

    - name: customers
      scale: {min: 1, max: 1}
      source:
        udsource:
          container:
            image: numastash:latest
            args: [source, file]
            env:
              - {name: FILE_PATH, value: examples/join-csv/customers.csv}
              - {name: FILE_CODEC, value: csv}
              - {name: FILE_TYPE, value: customers}
              - {name: STATE_URL, value: none}

    - name: join
      udf:
        container:
          image: numastash:latest
          args: [reduce, join]
          env:
            - {name: JOIN_LEFT, value: '[type] == "orders"'}
            - {name: JOIN_ON, value: customer}
            - {name: JOIN_TYPE, value: left}
        groupBy:
          window:
            session: {timeout: 5m}
          storage:
            persistentVolumeClaim: {volumeSize: 1Gi, accessMode: ReadWriteOnce}

    # An order without a customer has neither field.
    - name: mask
      udf: &mask
        container:
          image: numastash:latest
          args: [map, mask]
          env:
            - name: MASK_FIELDS
              value: "{email: {method: hash, optional: true}, card: {keep_last: 4, optional: true}}"
            - {name: MASK_KEY, valueFrom: {secretKeyRef: {name: masking, key: key}}}

    - name: table
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/sales.parquet}
              - {name: FILE_CODEC, value: parquet}
              - name: FILE_PARQUET_SCHEMA
                value: "{order: long, total: decimal(10,2), city: string, email: string, card: string}"

    # What has failed before is masked too, or sealed: numastash unseal gives it back.
    - name: mask-failed
      udf: *mask

    - name: failed
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/failed-sales.jsonl}

  edges:
    - {from: orders, to: join}
    - {from: customers, to: join}
    - {from: join, to: mask, conditions: &passed {tags: {operator: not, values: [_failure]}}}
    - {from: mask, to: table, conditions: *passed}
    - {from: join, to: mask-failed, conditions: &failed {tags: {values: [_failure]}}}
    - {from: mask-failed, to: failed}
    - {from: mask, to: failed, conditions: *failed}
