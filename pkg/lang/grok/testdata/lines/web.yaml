HTTPD_COMMONLOG: &common
  takes:
    - '192.0.2.9 - ann [04/Mar/2026:05:06:07 +0000] "GET /a?q=\"b\" HTTP/1.1" 200 512'
    - '::1 - CORP\bo [04/Mar/2026:05:06:07 +0000] "-" 408 -'
    - '::1 - - [04/Mar/2026:05:06:07 +0000] "GET /a"b c" HTTP/1.1" 400 0'
    - '::1 - - [04/Mar/2026:05:06:07 +0000] "GET /old" 200 0'
    - 'proxy.example.org - - [04/Mar/2026:05:06:07 +0000] "\x16\x03 \x01 x" 400 0'
  refuses: ['192.0.2.9 - - [04/Mar/2026:05:06:07 +0000] "GET /a HTTP/1.1" 200']
  fields: &common-fields
    {clientip: 192.0.2.9, ident: "-", auth: ann, timestamp: "04/Mar/2026:05:06:07 +0000", verb: GET, request: '/a?q=\"b\"',
     httpversion: "1.1", response: "200", bytes: "512"}
  ecs: {source.address: 192.0.2.9, user.name: ann, timestamp: "04/Mar/2026:05:06:07 +0000", http.request.method: GET, http.version: "1.1",
        "http.response.status_code:int": "200", "http.response.body.bytes:int": "512", url.original: '/a?q=\"b\"'}
COMMONAPACHELOG: *common
HTTPD_COMBINEDLOG: &combined
  takes: ['192.0.2.9 - ann [04/Mar/2026:05:06:07 +0000] "GET /a?q=\"b\" HTTP/1.1" 200 512 "" "Bot \"2\""']
  refuses: ['192.0.2.9 - ann [04/Mar/2026:05:06:07 +0000] "GET /a HTTP/1.1" 200 512 "-" "Bo']
  fields: {<<: *common-fields, referrer: '""', agent: '"Bot \"2\""'}
  ecs: {source.address: 192.0.2.9, user.name: ann, timestamp: "04/Mar/2026:05:06:07 +0000", http.request.method: GET, http.version: "1.1",
        "http.response.status_code:int": "200", "http.response.body.bytes:int": "512", url.original: '/a?q=\"b\"', user_agent.original: 'Bot \"2\"'}
COMBINEDAPACHELOG: *combined
NGINX_ACCESS:
  takes:
    - '192.0.2.9 - ann [04/Mar/2026:05:06:07 +0000] "GET /a?q=\"b\" HTTP/1.1" 200 512 "-" "curl/8" "198.51.100.1, 10.0.0.2"'
    - '2001:db8::9 - - [04/Mar/2026:05:06:07 +0000] "" 400 0 "-" "-"'
  fields: {<<: *common-fields, referrer: '"-"', agent: '"curl/8"', x_forwarded_for: "198.51.100.1, 10.0.0.2"}
  ecs: {source.address: 192.0.2.9, user.name: ann, timestamp: "04/Mar/2026:05:06:07 +0000", http.request.method: GET, http.version: "1.1",
        "http.response.status_code:int": "200", "http.response.body.bytes:int": "512", url.original: '/a?q=\"b\"', user_agent.original: curl/8,
        network.forwarded_ip: "198.51.100.1, 10.0.0.2"}
HTTPD20_ERRORLOG:
  takes: ["[Wed Mar 04 05:06:07 2026] [warn] [client 192.0.2.9] denied: /a", "[Wed Mar  4 05:06:07 2026] [notice] up"]
  fields: {timestamp: "Wed Mar 04 05:06:07 2026", loglevel: warn, clientip: 192.0.2.9, message: "denied: /a"}
  ecs: {timestamp: "Wed Mar 04 05:06:07 2026", log.level: warn, source.address: 192.0.2.9, message: "denied: /a"}
HTTPD24_ERRORLOG:
  takes: ["[Wed Mar 04 05:06:07.5 2026] [proxy:error] [pid 8:tid 99] (111)Connection refused: [client 2001:db8::9:4711] AH00957: HTTP: failed"]
  fields: {timestamp: "Wed Mar 04 05:06:07.5 2026", module: proxy, loglevel: error, pid: "8", tid: "99", proxy_errorcode: "111",
           proxy_message: Connection refused, clientip: "2001:db8::9", clientport: "4711", errorcode: AH00957, message: "HTTP: failed"}
  ecs: {timestamp: "Wed Mar 04 05:06:07.5 2026", apache.error.module: proxy, apache.error.proxy.error.code: "111",
        apache.error.proxy.error.message: Connection refused, log.level: error, "process.pid:int": "8", "process.thread.id:int": "99",
        source.address: "2001:db8::9", "source.port:int": "4711", error.code: AH00957, message: "HTTP: failed"}
HTTPD_ERRORLOG:
  takes:
    - "[Wed Mar 04 05:06:07.5 2026] [http:trace4] [pid 8] request.c(12): [client 192.0.2.9:80] Host: a"
    - "[Wed Mar 04 05:06:07 2026] [crit] down"
  fields: {timestamp: "Wed Mar 04 05:06:07.5 2026", module: http, loglevel: trace4, pid: "8", errorcode: request.c(12),
           clientip: 192.0.2.9, clientport: "80", message: "[client 192.0.2.9:80] Host: a"}
  ecs: {timestamp: "Wed Mar 04 05:06:07.5 2026", apache.error.module: http, log.level: trace4, "process.pid:int": "8", error.code: "request.c(12)",
        message: "[client 192.0.2.9:80] Host: a", source.address: 192.0.2.9, "source.port:int": "80"}
