# Each built-in pattern for a line. The fields are all that the first line gives.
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
COMMONAPACHELOG: *common
HTTPD_COMBINEDLOG: &combined
  takes: ['192.0.2.9 - ann [04/Mar/2026:05:06:07 +0000] "GET /a?q=\"b\" HTTP/1.1" 200 512 "" "Bot \"2\""']
  refuses: ['192.0.2.9 - ann [04/Mar/2026:05:06:07 +0000] "GET /a HTTP/1.1" 200 512 "-" "Bo']
  fields: {<<: *common-fields, referrer: '""', agent: '"Bot \"2\""'}
COMBINEDAPACHELOG: *combined
NGINX_ACCESS:
  takes:
    - '192.0.2.9 - ann [04/Mar/2026:05:06:07 +0000] "GET /a?q=\"b\" HTTP/1.1" 200 512 "-" "curl/8" "198.51.100.1, 10.0.0.2"'
    - '2001:db8::9 - - [04/Mar/2026:05:06:07 +0000] "" 400 0 "-" "-"'
  fields: {<<: *common-fields, referrer: '"-"', agent: '"curl/8"', x_forwarded_for: "198.51.100.1, 10.0.0.2"}
HTTPD20_ERRORLOG:
  takes: ["[Wed Mar 04 05:06:07 2026] [warn] [client 192.0.2.9] denied: /a", "[Wed Mar  4 05:06:07 2026] [notice] up"]
  fields: {timestamp: "Wed Mar 04 05:06:07 2026", loglevel: warn, clientip: 192.0.2.9, message: "denied: /a"}
HTTPD24_ERRORLOG:
  takes: ["[Wed Mar 04 05:06:07.5 2026] [proxy:error] [pid 8:tid 99] (111)Connection refused: [client 2001:db8::9:4711] AH00957: HTTP: failed"]
  fields: {timestamp: "Wed Mar 04 05:06:07.5 2026", module: proxy, loglevel: error, pid: "8", tid: "99", proxy_errorcode: "111",
           proxy_message: Connection refused, clientip: "2001:db8::9", clientport: "4711", errorcode: AH00957, message: "HTTP: failed"}
HTTPD_ERRORLOG:
  takes:
    - "[Wed Mar 04 05:06:07.5 2026] [http:trace4] [pid 8] request.c(12): [client 192.0.2.9:80] Host: a"
    - "[Wed Mar 04 05:06:07 2026] [crit] down"
  fields: {timestamp: "Wed Mar 04 05:06:07.5 2026", module: http, loglevel: trace4, pid: "8", errorcode: request.c(12),
           clientip: 192.0.2.9, clientport: "80", message: "[client 192.0.2.9:80] Host: a"}
SYSLOGBASE:
  takes: ["Mar  4 05:06:07 gate sshd[812]:", "Mar  4 05:06:07 <4.6> gate kernel:"]
  fields: &syslog {timestamp: "Mar  4 05:06:07", logsource: gate, program: sshd, pid: "812"}
SYSLOGBASE2:
  takes: ["2026-03-04T05:06:07Z gate"]
  fields: {timestamp8601: "2026-03-04T05:06:07Z", logsource: gate}
SYSLOGLINE:
  takes: ["Mar  4 05:06:07 gate sshd[812]: error: bye", "Mar  4 05:06:07 gate last message repeated 2 times"]
  fields: {<<: *syslog, message: "error: bye"}
SYSLOGPAMSESSION:
  takes: ["Mar  4 05:06:07 gate sshd[812]: pam_unix(sshd:session): session opened for user ann(uid=1000) by (uid=0)"]
  fields: {<<: *syslog, message: "pam_unix(sshd:session): session opened for user ann(uid=1000) by (uid=0)", pam_module: pam_unix,
           pam_caller: "sshd:session", pam_session_state: opened, username: ann, pam_by: (uid=0)}
CRONLOG:
  takes: ["Mar  4 05:06:07 gate CRON[812]: (ann) CMD (echo $(date) done)"]
  fields: {<<: *syslog, program: CRON, user: ann, action: CMD, message: echo $(date) done}
SYSLOG5424BASE:
  takes: ["<13>1 - - - - - -"]
  fields: {syslog5424_pri: "13", syslog5424_ver: "1"}
SYSLOG5424LINE:
  takes: ['<13>1 2026-03-04T05:06:07Z gate shop 812 PAY [cart@1 note="a\] b"][t] [paid] ok', "<13>1 - gate shop - - -"]
  fields: {syslog5424_pri: "13", syslog5424_ver: "1", syslog5424_ts: "2026-03-04T05:06:07Z", syslog5424_host: gate, syslog5424_app: shop,
           syslog5424_proc: "812", syslog5424_msgid: PAY, syslog5424_sd: '[cart@1 note="a\] b"][t]', syslog5424_msg: "[paid] ok"}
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
HAPROXYHTTPBASE:
  takes:
    - '::1:4711 [04/Mar/2026:05:06:07.890] in~ pool/s1 1/2/3/4/+5 200 +600 id=1 - -- 6/7/8/9/+1 10/11 {a|b c} {d} "GET https://ann@example.org:8443/a?b HTTP/2.0"'
    - '192.0.2.9:1 [04/Mar/2026:05:06:07.890] in pool/<NOSRV> -1/-1/-1/-1/0 400 0 - - PR-- 1/1/0/0/0 0/0 "<BADREQ>"'
    - '192.0.2.9:1 [04/Mar/2026:05:06:07.890] in pool/s1 0/0/0/0/0 200 0 - - ---- 1/1/0/0/0 0/0 "GET /cut/off/he'
  fields: &haproxy-http
    {<<: *haproxy, time_request: "1", time_backend_response: "4", http_status_code: "200", captured_request_cookie: id=1,
     captured_response_cookie: "-", captured_request_headers: "a|b c", captured_response_headers: d, http_verb: GET, http_proto: https,
     http_user: ann, http_host: "example.org:8443", port: "8443", http_request: "/a?b", http_version: "2.0"}
HAPROXYHTTP:
  takes:
    - 'Mar  4 05:06:07 lb haproxy[7]: ::1:4711 [04/Mar/2026:05:06:07.890] in~ pool/s1 1/2/3/4/+5 200 +600 id=1 - -- 6/7/8/9/+1 10/11 {a|b c} {d} "GET https://ann@example.org:8443/a?b HTTP/2.0"'
  fields: {<<: [*haproxy-syslog, *haproxy-http]}
JAVASTACKTRACEPART:
  takes: ["\tat java.base/java.util.ArrayList.<init>(ArrayList.java:160)", "at org.shop.Cart.add(Native Method)"]
  fields: {class: java.util.ArrayList, method: <init>, file: ArrayList.java, line: "160"}
CATALINALOG:
  takes: ["Mar 04, 2026 5:06:07 PM org.shop.Cart add\nSEVERE: full"]
  fields: {timestamp: "Mar 04, 2026 5:06:07 PM", class: org.shop.Cart, logmessage: "add\nSEVERE: full"}
TOMCATLOG:
  takes: ["2026-03-04 05:06:07,890 +0100 | WARN  | org.shop.Cart - nearly full"]
  fields: {timestamp: "2026-03-04 05:06:07,890 +0100", level: WARN, class: org.shop.Cart, logmessage: nearly full}
S3_ACCESS_LOG:
  takes:
    - 'ab12 photos [04/Mar/2026:05:06:07 +0000] 192.0.2.9 arn:aws:iam::1:user/ann R1 REST.GET.OBJECT a.png "GET /a.png HTTP/1.1" 403 AccessDenied 243 9 12 3 "-" "cli/2" -v1'
    - 'ab12 photos [04/Mar/2026:05:06:07 +0000] - AmazonS3 R2 S3.EXPIRE.OBJECT a.png - - - - 9 - - - - -'
  fields: {owner: ab12, bucket: photos, timestamp: "04/Mar/2026:05:06:07 +0000", clientip: 192.0.2.9, requester: "arn:aws:iam::1:user/ann",
           request_id: R1, operation: REST.GET.OBJECT, key: a.png, verb: GET, request: /a.png, httpversion: "1.1", "response:int": "403",
           error_code: AccessDenied, "bytes:int": "243", "object_size:int": "9", "request_time_ms:int": "12", "turnaround_time_ms:int": "3",
           referrer: '"-"', agent: '"cli/2"', version_id: -v1}
ELB_ACCESS_LOG:
  takes:
    - '2026-03-04T05:06:07.8Z app/shop/1f 192.0.2.9:4711 10.0.0.2:80 0.001 0.02 -1 502 500 34 277 "POST https://example.org:443/pay?n=1 HTTP/2.0"'
    - '2026-03-04T05:06:07.8Z shop 192.0.2.9:4711 10.0.0.2:80 0.001 0.02 0.0 - - 34 277 "- - - "'
  fields: &elb
    {timestamp: "2026-03-04T05:06:07.8Z", elb: app/shop/1f, clientip: 192.0.2.9, "clientport:int": "4711", backendip: 10.0.0.2,
     "backendport:int": "80", "request_processing_time:float": "0.001", "backend_processing_time:float": "0.02",
     "response_processing_time:float": "-1", "response:int": "502", "backend_response:int": "500", "received_bytes:int": "34",
     "bytes:int": "277", verb: POST, request: "https://example.org:443/pay?n=1", proto: https, urihost: "example.org:443", port: "443",
     path: /pay, params: "?n=1", httpversion: "2.0"}
ALB_ACCESS_LOG:
  takes:
    - 'h2 2026-03-04T05:06:07.8Z app/shop/1f 192.0.2.9:4711 10.0.0.2:80 0.001 0.02 -1 502 500 34 277 "POST https://example.org:443/pay?n=1 HTTP/2.0" "curl/8 (x)" TLS_AES_128_GCM_SHA256 TLSv1.3 arn:tg/1 "Root=1-ab" "example.org" "arn:cert/2" 5 2026-03-04T05:06:07.7Z "waf,forward" "-" "-" "10.0.0.2:80" "500" "Acceptable" "SpaceInUri" TID_9'
    - 'http 2026-03-04T05:06:07.8Z app/shop/1f 2001:db8::9:4711 - -1 -1 -1 400 - 0 0 "- http://example.org:80- -" "-" - - - "-" "-" "-" - 2026-03-04T05:06:07.7Z "-" "-" "-"'
  fields: {<<: *elb, request_type: h2, agent: curl/8 (x), ssl_cipher: TLS_AES_128_GCM_SHA256, ssl_protocol: TLSv1.3, target_group_arn: "arn:tg/1",
           trace_id: Root=1-ab, domain_name: example.org, chosen_cert_arn: "arn:cert/2", "matched_rule_priority:int": "5",
           request_creation_time: "2026-03-04T05:06:07.7Z", actions_executed: "waf,forward", target_port_list: "10.0.0.2:80",
           target_status_code_list: "500", classification: Acceptable, classification_reason: SpaceInUri, conn_trace_id: TID_9}
CLOUDFRONT_ACCESS_LOG:
  takes: ["2026-03-04\t05:06:07\tFRA2-C1\t512\t192.0.2.9\tGET\td1.example.net\t/a\t200\t-\tcurl/8\tq=1\t-\tHit\tid==\texample.org\thttps\t90\t0.004\t198.51.100.1\tTLSv1.3\tAES\tMiss"]
  tail: "\tHTTP/2.0\t-\t-\t4711\t0.003\tHit\timage/png\t400\t-\t-"
  fields: {timestamp: "2026-03-04\t05:06:07", x_edge_location: FRA2-C1, "sc_bytes:int": "512", clientip: 192.0.2.9, cs_method: GET,
           cs_host: d1.example.net, cs_uri_stem: /a, "sc_status:int": "200", referrer: "-", agent: curl/8, cs_uri_query: q=1, cookies: "-",
           x_edge_result_type: Hit, x_edge_request_id: id==, x_host_header: example.org, cs_protocol: https, "cs_bytes:int": "90",
           "time_taken:float": "0.004", x_forwarded_for: 198.51.100.1, ssl_protocol: TLSv1.3, ssl_cipher: AES, x_edge_response_result_type: Miss}
