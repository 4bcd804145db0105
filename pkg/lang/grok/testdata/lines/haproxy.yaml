HAPROXYDATE:
  takes: ["04/Mar/2026:05:06:07.890"]
  fields: &haproxy-date
    {haproxy_monthday: "04", haproxy_month: Mar, haproxy_year: "2026", haproxy_time: "05:06:07", haproxy_hour: "05", haproxy_minute: "06",
     haproxy_second: "07", haproxy_milliseconds: "890"}
HAPROXYTCP:
  takes: ["Mar  4 05:06:07 lb haproxy[7]: ::1:4711 [04/Mar/2026:05:06:07.890] in~ pool/s1 2/3/+5 +600 -- 6/7/8/9/+1 10/11"]
  fields:
    <<:
      - &haproxy-syslog {syslog_timestamp: "Mar  4 05:06:07", syslog_server: lb, program: haproxy, pid: "7"}
      - &haproxy
        {<<: *haproxy-date, client_ip: "::1", client_port: "4711", accept_date: "04/Mar/2026:05:06:07.890", frontend_name: in~, backend_name: pool,
         server_name: s1, time_queue: "2", time_backend_connect: "3", time_duration: "+5", bytes_read: "+600", termination_state: "--",
         actconn: "6", feconn: "7", beconn: "8", srvconn: "9", retries: "+1", srv_queue: "10", backend_queue: "11"}
  ecs: {timestamp: "Mar  4 05:06:07", host.hostname: lb, process.name: haproxy, "process.pid:int": "7", source.address: "::1",
        "source.port:int": "4711", "source.bytes:int": "+600", haproxy.request_date: "04/Mar/2026:05:06:07.890", haproxy.frontend_name: "in~",
        haproxy.backend_name: pool, haproxy.server_name: s1, "haproxy.total_waiting_time_ms:int": "2", "haproxy.connection_wait_time_ms:int": "3",
        haproxy.total_time_ms: "+5", haproxy.termination_state: "--", "haproxy.connections.active:int": "6", "haproxy.connections.frontend:int": "7",
        "haproxy.connections.backend:int": "8", "haproxy.connections.server:int": "9", "haproxy.connections.retries:int": "+1",
        "haproxy.server_queue:int": "10", "haproxy.backend_queue:int": "11"}
HAPROXYHTTPBASE:
  takes:
    - '::1:4711 [04/Mar/2026:05:06:07.890] in~ pool/s1 1/2/3/4/+5 200 +600 id=1 - -- 6/7/8/9/+1 10/11 {a|b c} {d} "GET https://ann@example.org:8443/a?b HTTP/2.0"'
    - '192.0.2.9:1 [04/Mar/2026:05:06:07.890] in pool/<NOSRV> -1/-1/-1/-1/0 400 0 - - PR-- 1/1/0/0/0 0/0 "<BADREQ>"'
    - '192.0.2.9:1 [04/Mar/2026:05:06:07.890] in pool/s1 0/0/0/0/0 200 0 - - ---- 1/1/0/0/0 0/0 "GET /cut/off/he'
  fields: &haproxy-http
    {<<: *haproxy, time_request: "1", time_backend_response: "4", http_status_code: "200", captured_request_cookie: id=1,
     captured_response_cookie: "-", captured_request_headers: "a|b c", captured_response_headers: d, http_verb: GET, http_proto: https,
     http_user: ann, http_host: "example.org:8443", port: "8443", http_request: "/a?b", http_version: "2.0"}
  ecs: {source.address: "::1", "source.port:int": "4711", "source.bytes:int": "+600", haproxy.request_date: "04/Mar/2026:05:06:07.890",
        haproxy.frontend_name: "in~", haproxy.backend_name: pool, haproxy.server_name: s1, "haproxy.http.request.time_wait_ms:int": "1",
        "haproxy.http.request.time_wait_without_data_ms:int": "4", haproxy.http.request.captured_cookie: "id=1",
        haproxy.http.request.captured_headers: "a|b c", haproxy.http.response.captured_headers: d, "haproxy.total_waiting_time_ms:int": "2",
        "haproxy.connection_wait_time_ms:int": "3", haproxy.total_time_ms: "+5", haproxy.termination_state: "--",
        "haproxy.connections.active:int": "6", "haproxy.connections.frontend:int": "7", "haproxy.connections.backend:int": "8",
        "haproxy.connections.server:int": "9", "haproxy.connections.retries:int": "+1", "haproxy.server_queue:int": "10",
        "haproxy.backend_queue:int": "11", "http.response.status_code:int": "200", http.request.method: GET, http.version: "2.0",
        url.original: "https://ann@example.org:8443/a?b", url.scheme: https, url.username: ann, url.domain: example.org, "url.port:int": "8443",
        url.path: "/a", url.query: b}
HAPROXYHTTP:
  takes:
    - 'Mar  4 05:06:07 lb haproxy[7]: ::1:4711 [04/Mar/2026:05:06:07.890] in~ pool/s1 1/2/3/4/+5 200 +600 id=1 - -- 6/7/8/9/+1 10/11 {a|b c} {d} "GET https://ann@example.org:8443/a?b HTTP/2.0"'
  fields: {<<: [*haproxy-syslog, *haproxy-http]}
  ecs: {timestamp: "Mar  4 05:06:07", host.hostname: lb, process.name: haproxy, "process.pid:int": "7", source.address: "::1",
        "source.port:int": "4711", "source.bytes:int": "+600", haproxy.request_date: "04/Mar/2026:05:06:07.890", haproxy.frontend_name: "in~",
        haproxy.backend_name: pool, haproxy.server_name: s1, "haproxy.http.request.time_wait_ms:int": "1",
        "haproxy.http.request.time_wait_without_data_ms:int": "4", haproxy.http.request.captured_cookie: "id=1",
        haproxy.http.request.captured_headers: "a|b c", haproxy.http.response.captured_headers: d, "haproxy.total_waiting_time_ms:int": "2",
        "haproxy.connection_wait_time_ms:int": "3", haproxy.total_time_ms: "+5", haproxy.termination_state: "--",
        "haproxy.connections.active:int": "6", "haproxy.connections.frontend:int": "7", "haproxy.connections.backend:int": "8",
        "haproxy.connections.server:int": "9", "haproxy.connections.retries:int": "+1", "haproxy.server_queue:int": "10",
        "haproxy.backend_queue:int": "11", "http.response.status_code:int": "200", http.request.method: GET, http.version: "2.0",
        url.original: "https://ann@example.org:8443/a?b", url.scheme: https, url.username: ann, url.domain: example.org, "url.port:int": "8443",
        url.path: "/a", url.query: b}
