# Flattens the saved responses of a shop's API with Jolt, and splits them into one event for each order.
# A response that is no page of orders goes to a file of its own.
#
#   numastash run examples/api-orders/pipeline.yaml
#
# To poll a live service, use the source api in place of file.
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: api-orders
spec:
  vertices:
    - name: in
      scale: {min: 1, max: 1}
      source:
        udsource:
          container:
            image: numastash:latest
            args: [source, file]
            env:
              - {name: FILE_PATH, value: examples/api-orders/responses.json}
              - {name: FILE_CODEC, value: json}
              - {name: STATE_URL, value: none}

    - name: reshape
      udf:
        container:
          image: numastash:latest
          args: [map, chain]
          env:
            - {name: CHAIN_ON_FAILURE, value: stop}
            - name: CHAIN_STEPS
              value: |
                - jolt:
                    spec:
                      - operation: shift
                        spec:
                          meta: page.meta
                          data:
                            "*":
                              "@(2,meta.shop)": page.orders[&1].shop
                              id: page.orders[&1].id
                              attributes: {"*": "page.orders[&2].&"}
                              customer: {name: "page.orders[&2].customer"}
                              lines: {"*": {sku: "page.orders[&3].skus[]", amount: "page.orders[&3].total[]"}}
                          "*": "&"  # keeps an error whole
                      - operation: modify-overwrite
                        spec:
                          page?:
                            orders:
                              "*": {state: ["=toUpper", OPEN], total: "=doubleSum"}
                      - operation: modify-default
                        spec:
                          page?: {orders: []}  # an empty page is no failure
                - splitter: {format: json, jsonpath: $.page.orders}

    - name: orders
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/orders.jsonl}

    - name: other-responses
      sink:
        udsink:
          container:
            image: numastash:latest
            args: [sink, file]
            env:
              - {name: FILE_PATH, value: out/other-responses.jsonl}

  edges:
    - {from: in, to: reshape}
    - from: reshape
      to: other-responses
      conditions: {tags: {values: [_failure]}}
    - from: reshape
      to: orders
      conditions: {tags: {operator: not, values: [_failure]}}
