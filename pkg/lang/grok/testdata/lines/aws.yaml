S3_ACCESS_LOG:
  takes:
    - 'ab12 photos [04/Mar/2026:05:06:07 +0000] 192.0.2.9 arn:aws:iam::1:user/ann R1 REST.GET.OBJECT a.png "GET /a.png HTTP/1.1" 403 AccessDenied 243 9 12 3 "-" "cli/2" -v1'
    - 'ab12 photos [04/Mar/2026:05:06:07 +0000] - AmazonS3 R2 S3.EXPIRE.OBJECT a.png - - - - 9 - - - - -'
  fields: {owner: ab12, bucket: photos, timestamp: "04/Mar/2026:05:06:07 +0000", clientip: 192.0.2.9, requester: "arn:aws:iam::1:user/ann",
           request_id: R1, operation: REST.GET.OBJECT, key: a.png, verb: GET, request: /a.png, httpversion: "1.1", "response:int": "403",
           error_code: AccessDenied, "bytes:int": "243", "object_size:int": "9", "request_time_ms:int": "12", "turnaround_time_ms:int": "3",
           referrer: '"-"', agent: '"cli/2"', version_id: -v1}
  ecs: {aws.s3access.bucket_owner: ab12, aws.s3access.bucket: photos, aws.s3access.request_id: R1, aws.s3access.operation: REST.GET.OBJECT,
        aws.s3access.key: a.png, aws.s3access.request_uri: GET /a.png HTTP/1.1, aws.s3access.error_code: AccessDenied,
        "aws.s3access.bytes_sent:int": "243", "aws.s3access.object_size:int": "9", "aws.s3access.total_time:int": "12",
        "aws.s3access.turn_around_time:int": "3", aws.s3access.version_id: "-v1", timestamp: "04/Mar/2026:05:06:07 +0000", client.ip: 192.0.2.9,
        client.user.id: "arn:aws:iam::1:user/ann", http.request.method: GET, http.version: "1.1", "http.response.status_code:int": "403",
        url.original: "/a.png", user_agent.original: cli/2}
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
  ecs: {timestamp: "2026-03-04T05:06:07.8Z", aws.elb.name: app/shop/1f, aws.elb.backend.ip: 10.0.0.2, "aws.elb.backend.port:int": "80",
        "aws.elb.backend.http.response.status_code:int": "500", "aws.elb.request_processing_time.sec:float": "0.001",
        "aws.elb.backend_processing_time.sec:float": "0.02", source.ip: 192.0.2.9, "source.port:int": "4711", "http.response.status_code:int": "502",
        "http.response.body.bytes:int": "277", "http.request.body.bytes:int": "34", http.request.method: POST, http.version: "2.0",
        url.original: "https://example.org:443/pay?n=1", url.scheme: https, url.domain: example.org, "url.port:int": "443", url.path: "/pay",
        url.query: "n=1"}
ALB_ACCESS_LOG:
  takes:
    - 'h2 2026-03-04T05:06:07.8Z app/shop/1f 192.0.2.9:4711 10.0.0.2:80 0.001 0.02 -1 502 500 34 277 "POST https://example.org:443/pay?n=1 HTTP/2.0" "curl/8 (x)" TLS_AES_128_GCM_SHA256 TLSv1.3 arn:tg/1 "Root=1-ab" "example.org" "arn:cert/2" 5 2026-03-04T05:06:07.7Z "waf,forward" "-" "-" "10.0.0.2:80" "500" "Acceptable" "SpaceInUri" TID_9'
    - 'http 2026-03-04T05:06:07.8Z app/shop/1f 2001:db8::9:4711 - -1 -1 -1 400 - 0 0 "- http://example.org:80- -" "-" - - - "-" "-" "-" - 2026-03-04T05:06:07.7Z "-" "-" "-"'
  fields: {<<: *elb, request_type: h2, agent: curl/8 (x), ssl_cipher: TLS_AES_128_GCM_SHA256, ssl_protocol: TLSv1.3, target_group_arn: "arn:tg/1",
           trace_id: Root=1-ab, domain_name: example.org, chosen_cert_arn: "arn:cert/2", "matched_rule_priority:int": "5",
           request_creation_time: "2026-03-04T05:06:07.7Z", actions_executed: "waf,forward", target_port_list: "10.0.0.2:80",
           target_status_code_list: "500", classification: Acceptable, classification_reason: SpaceInUri, conn_trace_id: TID_9}
  ecs: {aws.elb.type: h2, aws.elb.name: app/shop/1f, aws.elb.backend.ip: 10.0.0.2, "aws.elb.backend.port:int": "80",
        "aws.elb.backend.http.response.status_code:int": "500", "aws.elb.request_processing_time.sec:float": "0.001",
        "aws.elb.backend_processing_time.sec:float": "0.02", aws.elb.ssl_protocol: TLSv1.3, aws.elb.target_group.arn: "arn:tg/1",
        aws.elb.trace_id: "Root=1-ab", aws.elb.chosen_cert.arn: "arn:cert/2", "aws.elb.matched_rule_priority:int": "5",
        aws.elb.action_executed: "waf,forward", aws.elb.target_port: "10.0.0.2:80", aws.elb.target_status_code: "500",
        aws.elb.classification: Acceptable, aws.elb.classification_reason: SpaceInUri, aws.elb.conn_trace_id: TID_9,
        timestamp: "2026-03-04T05:06:07.8Z", source.ip: 192.0.2.9, "source.port:int": "4711", "http.response.status_code:int": "502",
        "http.response.body.bytes:int": "277", "http.request.body.bytes:int": "34", http.request.method: POST, http.version: "2.0",
        url.original: "https://example.org:443/pay?n=1", url.scheme: https, url.domain: example.org, "url.port:int": "443", url.path: "/pay",
        url.query: "n=1", user_agent.original: "curl/8 (x)", tls.cipher: TLS_AES_128_GCM_SHA256, destination.domain: example.org,
        event.start: "2026-03-04T05:06:07.7Z"}
CLOUDFRONT_ACCESS_LOG:
  takes: ["2026-03-04\t05:06:07\tFRA2-C1\t512\t192.0.2.9\tGET\td1.example.net\t/a\t200\t-\tcurl/8\tq=1\t-\tHit\tid==\texample.org\thttps\t90\t0.004\t198.51.100.1\tTLSv1.3\tAES\tMiss"]
  tail: "\tHTTP/2.0\t-\t-\t4711\t0.003\tHit\timage/png\t400\t-\t-"
  fields: {timestamp: "2026-03-04\t05:06:07", x_edge_location: FRA2-C1, "sc_bytes:int": "512", clientip: 192.0.2.9, cs_method: GET,
           cs_host: d1.example.net, cs_uri_stem: /a, "sc_status:int": "200", referrer: "-", agent: curl/8, cs_uri_query: q=1, cookies: "-",
           x_edge_result_type: Hit, x_edge_request_id: id==, x_host_header: example.org, cs_protocol: https, "cs_bytes:int": "90",
           "time_taken:float": "0.004", x_forwarded_for: 198.51.100.1, ssl_protocol: TLSv1.3, ssl_cipher: AES, x_edge_response_result_type: Miss}
  ecs: {timestamp: "2026-03-04\t05:06:07", aws.cloudfront.x_edge_location: FRA2-C1, aws.cloudfront.x_edge_result_type: Hit,
        aws.cloudfront.x_edge_request_id: "id==", aws.cloudfront.http.request.host: example.org, "aws.cloudfront.http.request.size:int": "400",
        "aws.cloudfront.time_taken:float": "0.004", aws.cloudfront.ssl_protocol: TLSv1.3, aws.cloudfront.x_edge_response_result_type: Miss,
        "aws.cloudfront.time_to_first_byte:float": "0.003", aws.cloudfront.x_edge_detailed_result_type: Hit, "destination.bytes:int": "512",
        source.ip: 192.0.2.9, "source.bytes:int": "90", "source.port:int": "4711", http.request.method: GET, http.request.mime_type: image/png,
        "http.response.status_code:int": "200", http.version: "2.0", url.domain: d1.example.net, url.path: "/a", url.query: "q=1",
        user_agent.original: curl/8, network.protocol: https, network.forwarded_ip: 198.51.100.1, tls.cipher: AES}
