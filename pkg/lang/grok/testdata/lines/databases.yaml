MONGO_LOG:
  takes: ["Mar  4 05:06:07 [conn7] end connection"]
  fields: {timestamp: "Mar  4 05:06:07", component: conn7, message: end connection}
  ecs: {timestamp: "Mar  4 05:06:07", mongodb.component: conn7, message: end connection}
MONGO_SLOWQUERY:
  takes: ["query shop.orders query: { paid: { $ne: true } } ntoreturn:10 ntoskip:20 nscanned:9000 keyUpdates:0 nreturned:3 reslen:410 870ms"]
  fields: {database: shop, collection: orders, query: "{ paid: { $ne: true } }", ntoreturn: "10", ntoskip: "20", nscanned: "9000", nreturned: "3",
           duration: "870"}
  ecs: {mongodb.profile.op: query, "mongodb.profile.ntoreturn:int": "10", "mongodb.profile.ntoskip:int": "20", "mongodb.profile.nscanned:int": "9000",
        "mongodb.profile.nreturned:int": "3", "mongodb.profile.duration:int": "870", mongodb.database: shop, mongodb.collection: orders,
        mongodb.query.original: "{ paid: { $ne: true } }"}
MONGO3_LOG:
  takes:
    - "2026-03-04T05:06:07.890+0000 W  STORAGE  [conn7] disk [sda] is slow"
    - "2026-03-04T05:06:07.890+0000 D2 -        [main] up"
  fields: {timestamp: "2026-03-04T05:06:07.890+0000", severity: W, component: STORAGE, context: conn7, message: "disk [sda] is slow"}
  ecs: {timestamp: "2026-03-04T05:06:07.890+0000", log.level: W, mongodb.component: STORAGE, mongodb.context: conn7, message: "disk [sda] is slow"}
POSTGRESQL:
  takes: ["2026-03-04 05:06:07 UTC ann 69a7bd3f.1f4 500"]
  fields: {timestamp: "2026-03-04 05:06:07", user_id: ann, connection_id: "69a7bd3f.1f4", pid: "500"}
  ecs: {timestamp: "2026-03-04 05:06:07", event.timezone: UTC, user.name: ann, postgresql.log.connection_id: "69a7bd3f.1f4", "process.pid:int": "500"}
REDISLOG:
  takes: ["[812] 04 Mar 05:06:07.890 * "]
  fields: {pid: "812", timestamp: "04 Mar 05:06:07.890"}
  ecs: {"process.pid:int": "812", timestamp: "04 Mar 05:06:07.890"}
REDISMONLOG:
  takes:
    - '1772600767.123456 [2 192.0.2.9:50112] "SET" "cart:7" "a \"b\""'
    - '1772600767.123456 [0 [::1]:50112] "PING"'
  fields: {timestamp: "1772600767.123456", database: "2", client: 192.0.2.9, port: "50112", command: SET, params: '"cart:7" "a \"b\""'}
  ecs: {timestamp: "1772600767.123456", redis.database.id: "2", redis.command.name: SET, redis.command.args: '"cart:7" "a \"b\""',
        client.ip: 192.0.2.9, "client.port:int": "50112"}
