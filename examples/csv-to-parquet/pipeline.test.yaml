tests:
  - name: a spreadsheet's export gets its types
    in:
      - Orders by phone
      - ID;Customer;Quantity;Price;Placed
      - 2001;Corner Shop;2;3,25;2026-03-02 11:30:00
    out:
      sink:
        - event: {id: 2001, customer: Corner Shop, quantity: 2, price: 3.25, placed: "2026-03-02T11:30:00.000Z"}
          tags: []
