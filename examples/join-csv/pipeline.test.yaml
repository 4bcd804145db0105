set:
  mask.MASK_KEY: a key that only these tests have
  mask-failed.MASK_KEY: a key that only these tests have
tests:
  - name: an order gets its customer, whose card never reaches the table
    at: join
    in:
      - {type: orders, order: "1001", customer: "7"}
      - {type: customers, customer: "7", city: Oslo, card: "4000123412341234"}
    out:
      table:
        - has: {order: "1001", city: Oslo, card: "************1234"}
      failed: []
    never:
      table: {has: {card: "4000123412341234"}}
  - name: what the join cannot use is sealed
    at: join
    in:
      - {message: "7;Oslo;4000123412341234", tags: [_sourcefailure]}
    out:
      failed:
        - lacks: [message]
