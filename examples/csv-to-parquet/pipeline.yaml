# Turns CSV files, as two programs have saved them, into typed Parquet. A row that does not fit goes to a file of its own.
#
#   numastash run examples/csv-to-parquet/pipeline.yaml
apiVersion: numaflow.numaproj.io/v1alpha1
kind: MonoVertex
metadata:
  name: csv-to-parquet
spec:
  scale: {min: 1, max: 1}
  source:
    udsource:
      container:
        image: numastash:latest
        args: [source, file]
        env:
          - {name: FILE_PATH, value: examples/csv-to-parquet/orders/*.csv}
          - {name: FILE_CODEC, value: csv}
          - {name: FILE_CSV_SCHEMA, value: "{id: long, placed: date_time, customer: string, quantity: long, price: double}"}
          - {name: STATE_URL, value: none}
  sink:
    udsink:
      container:
        image: numastash:latest
        args: [sink, file]
        env:
          - {name: FILE_PATH, value: out/orders.parquet}
          - {name: FILE_CODEC, value: parquet}
          - {name: FILE_PARQUET_SCHEMA, value: '{id: long, placed: timestamp, customer: string, quantity: long, price: "decimal(10,2)"}'}
          - {name: FILE_ON_REJECT, value: fallback}
    fallback:
      udsink:
        container:
          image: numastash:latest
          args: [sink, file]
          env:
            - {name: FILE_PATH, value: out/rejected-orders.jsonl}
