RUBY_LOGGER:
  takes:
    - "W, [2026-03-04T05:06:07.890123 #812]  WARN -- shop: slow: 3 s"
    - "I, [2026-03-04T05:06:07.890123 #812]  INFO -- : up"
  fields: {timestamp: "2026-03-04T05:06:07.890123", pid: "812", loglevel: WARN, progname: shop, message: "slow: 3 s"}
  ecs: {timestamp: "2026-03-04T05:06:07.890123", "process.pid:int": "812", process.name: shop, log.level: WARN, message: "slow: 3 s"}
MCOLLECTIVE:
  takes: ["D, [2026-03-04T05:06:07.890123 #812] DEBUG"]
  fields: {timestamp: "2026-03-04T05:06:07.890123", pid: "812", event_level: DEBUG}
  ecs: {timestamp: "2026-03-04T05:06:07.890123", "process.pid:int": "812", log.level: DEBUG}
MCOLLECTIVEAUDIT:
  takes: ["2026-03-04T05:06:07.890123+0100:"]
  fields: {timestamp: "2026-03-04T05:06:07.890123+0100"}
  ecs: {timestamp: "2026-03-04T05:06:07.890123+0100"}
RUUID:
  takes: ["0f8fad5bd9cb469fa16570867728950e"]
  refuses: ["0f8fad5b"]
RAILS3:
  takes:
    - "Started GET \"/carts/7?full=1\" for 192.0.2.9 at 2026-03-04 05:06:07 +0100\nProcessing by Shop::CartsController#show as HTML\n  Parameters: {\"id\"=>\"7\", \"a\"=>{\"b\"=>1}}\n  Rendered carts/show.html.erb (2.0ms)\nCompleted 404 Not Found in 12ms (Views: 3.5ms | ActiveRecord: 1.2ms)"
    - 'Started GET "/" for ::1 at 2026-03-04 05:06:07 +0100'
  fields: {verb: GET, request: "/carts/7?full=1", clientip: 192.0.2.9, timestamp: "2026-03-04 05:06:07 +0100", controller: "Shop::CartsController",
           action: show, format: HTML, params: '"id"=>"7", "a"=>{"b"=>1}', context: "Rendered carts/show.html.erb (2.0ms)\n", response: "404",
           totalms: "12", viewms: "3.5", activerecordms: "1.2"}
  ecs: {http.request.method: GET, "http.response.status_code:int": "404", url.original: "/carts/7?full=1", source.address: 192.0.2.9,
        timestamp: "2026-03-04 05:06:07 +0100", rails.controller.class: "Shop::CartsController", rails.controller.action: show,
        rails.request.format: HTML, rails.request.params: '"id"=>"7", "a"=>{"b"=>1}',
        rails.request.explain.original: "Rendered carts/show.html.erb (2.0ms)\n", "rails.request.duration.total:float": "12",
        "rails.request.duration.view:float": "3.5", "rails.request.duration.active_record:float": "1.2"}
RAILS3FOOT:
  takes:
    - "Completed 302 Found in 4ms (ActiveRecord: 0.9ms)"
    - Completed 500 Internal Server Error in 4ms
  fields: {response: "302", totalms: "4", activerecordms: "0.9"}
  ecs: {"http.response.status_code:int": "302", "rails.request.duration.total:float": "4", "rails.request.duration.active_record:float": "0.9"}
RAILS3PROFILE:
  takes: ["(Views: 3.5ms", ""]
  fields: {viewms: "3.5"}
  ecs: {"rails.request.duration.view:float": "3.5"}
