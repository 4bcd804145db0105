# Sends each new or changed row of the table in orders.sql to Kafka, keyed by its id.
#
#   export JDBC_CONNECTION_STRING=jdbc:postgresql://…/shop JDBC_USER=… JDBC_PASSWORD=… KAFKA_BROKERS=…
#   numastash run examples/postgres-to-kafka/pipeline.yaml --state state --once
#
# On a cluster, the Secret "connections" holds those variables, and the store's keys as STATE_….
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: postgres-to-kafka
spec:
  vertices:
    - name: orders
      scale: {min: 1, max: 1}
      source:
        udsource:
          container:
            image: numastash:latest
            args: [source, jdbc]
            envFrom: [{secretRef: {name: connections}}]
            env:
              - {name: JDBC_STATEMENT, value: "SELECT * FROM orders WHERE updated_at > :sql_last_value"}
              - {name: JDBC_TRACKING_COLUMN, value: updated_at}
              - {name: JDBC_TRACKING_COLUMN_TYPE, value: timestamp}
              - {name: JDBC_OVERLAP, value: 5m} # a row that commits later than this waits for the recheck
              - {name: JDBC_SCHEDULE, value: 10s}
              - {name: STATE_URL, value: s3://shop/state}

    - name: changes
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, kafka]
            envFrom: [{secretRef: {name: connections}}]
            env:
              - {name: KAFKA_TOPIC, value: orders}
              - {name: KAFKA_MESSAGE_KEY, value: "%{id}"}

  edges:
    - {from: orders, to: changes}
