create table t as select
  'é"' as text, true as yes, -5::tinyint as small, 9007199254740993 as long, 4294967295::uinteger as u32, 18446744073709551615::ubigint as u64,
  0.1::float as single, 3::double as whole, 'nan'::double as nan, -0.05::decimal(4,2) as d4, 123456789012345.678::decimal(18,3) as d18,
  '-1234567890123456789012345678.0123456789'::decimal(38,10) as d38, date '1969-12-31' as day, time '17:05:00.25' as clock,
  timestamp '1969-12-31 23:59:59.5' as local, timestamptz '2026-03-04 05:06:07.123456+00' as utc, '2026-03-04 05:06:07.123456789'::timestamp_ns as nanos,
  interval '14 months 3 days 1 second' as span, uuid '00112233-4455-6677-8899-aabbccddeeff' as id, '\xFF\x00'::blob as bytes, '{"a": [1]}'::json as doc,
  'b'::enum('a', 'b') as choice, [[1, null], [], null, [2]] as lists, [{'k': 'x', 'l': [1, 2]}, null, {'k': null, 'l': []}] as structs,
  map {1: ['a'], 2: null} as pairs, {'only': {'n': 1}} as nested;
insert into t (lists, pairs, nested) values ([], map {}, {'only': null});
