tests:
  - name: a page becomes its orders, and an error is kept
    in:
      - meta: {shop: lyon}
        data:
          - {id: 1, attributes: {state: paid}, lines: [{sku: tea, amount: 4.5}, {sku: pot, amount: 29}]}
          - {id: 2, lines: [{sku: cup, amount: 3.25}]}
      - {error: {code: 503}}
    out:
      orders:
        - event: {shop: lyon, id: 1, state: PAID, skus: [tea, pot], total: 33.5}
        - event: {shop: lyon, id: 2, state: OPEN, skus: [cup], total: 3.25}
      other-responses:
        - has: {error: {code: 503}}
