SQUID3:
  takes:
    - "1772600767.890    120 192.0.2.9 TCP_MISS/200 5120 GET http://example.org/a ann HIER_DIRECT/198.51.100.4 text/html"
    - "1772600767.890      0 192.0.2.9 NONE/000 0 NONE error:invalid-request - HIER_NONE/- -"
  fields: {timestamp: "1772600767.890", duration: "120", client_address: 192.0.2.9, cache_result: TCP_MISS, status_code: "200", bytes: "5120",
           request_method: GET, url: "http://example.org/a", user: ann, hierarchy_code: HIER_DIRECT, server: 198.51.100.4, content_type: text/html}
  ecs: {timestamp: "1772600767.890", "squid.request.duration:int": "120", squid.hierarchy_code: HIER_DIRECT, source.ip: 192.0.2.9,
        event.action: TCP_MISS, "http.response.status_code:int": "200", "http.response.bytes:int": "5120", http.response.mime_type: text/html,
        http.request.method: GET, url.original: "http://example.org/a", user.name: ann, destination.address: 198.51.100.4}
