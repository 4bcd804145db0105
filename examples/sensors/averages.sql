CREATE TABLE averages (
  sensor   TEXT,
  period   TIMESTAMPTZ,
  celsius  NUMERIC(6, 2),
  readings INTEGER,
  PRIMARY KEY (sensor, period)
)
