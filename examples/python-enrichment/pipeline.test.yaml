tests:
  - name: an address gets its network
    in:
      - {address: 10.2.0.14}
      - {address: 203.0.113.9}
      - {address: nowhere}
    out:
      enriched:
        - has: {network: office}
        - has: {network: outside}
      failed:
        - {has: {address: nowhere}, tags: [_pythonfailure, _failure]}
