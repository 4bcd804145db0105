- name: DataFlow's example of the order
  settings: {condrewrite: [logType, ERROR, FAIL], condrewriteother: [logType, FAIL, isBillingTarget, "false"]}
  in: '{"logType":"ERROR","isBillingTarget":"true"}'
  out: '{"logType":"FAIL","isBillingTarget":"false"}'
- name: DataFlow's example of Overwrite Field
  settings: {condrewriteother: [logType, ERROR, isBillingTarget, "false"]}
  in: '{"logType":"ERROR","isBillingTarget":"true"}'
  out: '{"logType":"ERROR","isBillingTarget":"false"}'
- name: DataFlow's example of Modify Field
  settings: {condrewrite: [reason, CONNECTION_TIMEOUT, MONGODB_CONNECTION_TIMEOUT]}
  in: '{"reason":"CONNECTION_TIMEOUT"}'
  out: '{"reason":"MONGODB_CONNECTION_TIMEOUT"}'
- name: DataFlow's example of Coalesce
  settings: {coalesce: [reason, "%{webClientReason}", "%{mongoReason}", "%{redisReason}"]}
  in: '{"mongoReason":"COLLECTION_NOT_FOUND"}'
  out: '{"mongoReason":"COLLECTION_NOT_FOUND","reason":"COLLECTION_NOT_FOUND"}'
- name: arrays
  settings: {condrewrite: [a, "1", z], condrewriteother: [a, z, "k_%{b}", hit]}
  in: '{"a":["1",1],"b":"x"}'
  out: '{"a":["z",1],"b":"x","k_x":"hit"}'
- name: several lists to coalesce
  settings: {coalesce: [[a, "%{n}", x], [b, "%{n}"]]}
  in: '{"n":null}'
  out: '{"n":null,"a":"x"}'
- name: wrong counts
  settings: {condrewrite: [a], condrewriteother: [a, b, c], coalesce: [a]}
  refused: ['needs 3 items', 'needs 4 items', 'at least one value']
