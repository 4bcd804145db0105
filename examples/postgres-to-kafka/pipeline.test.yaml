tests:
  - name: a row keeps its digits
    in: {id: 9007199254740993, total: 19.90}
    out:
      changes:
        - event: {id: 9007199254740993, total: 19.90}
