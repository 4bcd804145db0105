tests:
  - name: severity chooses the file
    in:
      - "<11>Mar  4 05:06:07 web-1 shop[42]: disk full"
      - "<14>1 2026-03-04T05:06:08Z web-1 shop 42 - - order placed"
      - link down
    out:
      errors:
        - has: {message: disk full, severity_label: Error}
      archive:
        - has: {message: order placed, program: shop}
      unparsed:
        - has: {message: link down}
