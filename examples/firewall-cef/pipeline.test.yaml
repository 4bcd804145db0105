tests:
  - name: severity chooses the file
    in:
      - CEF:0|Acme|Wall|2.1|300|Port scan|Very-High|rt=1772600771000 src=203.0.113.50
      - CEF:0|Acme|Wall|2.1|110|Connection denied|5|dpt=23
      - CEF:0|Acme|Wall|2.1|100|Connection allowed|1|
      - link down
    out:
      alerts:
        - {has: {src: 203.0.113.50, "@timestamp": "2026-03-04T05:06:11.000Z"}, tags: high}
      review:
        - has: {dpt: 23}
      archive:
        - has: {name: Connection allowed}
      unparsed:
        - has: {message: link down}
