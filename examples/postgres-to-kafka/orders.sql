CREATE TABLE orders (
  id         BIGINT PRIMARY KEY,
  customer   VARCHAR(40),
  total      DECIMAL(12, 2),
  updated_at TIMESTAMP NOT NULL
);
CREATE INDEX orders_by_update ON orders (updated_at);
INSERT INTO orders VALUES
  (1, 'north-depot', 19.95, '2026-03-02 09:00:00'),
  (9007199254740993, NULL, 240.25, '2026-03-02 09:10:00');
