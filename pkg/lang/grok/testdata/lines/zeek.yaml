BRO_HTTP:
  takes: ["1772600767.123456\tCx7Ab2\t192.0.2.9\t50112\t198.51.100.4\t80\t1\tGET\texample.org\t/a\t-\tcurl/8 (x)\t0\t512\t200\tOK\t100\tContinue\ta.txt\t(empty)\tann\t-\tVIA -> gate\tFa1\ttext/plain\tFb2\ttext/html"]
  fields: {ts: "1772600767.123456", uid: Cx7Ab2, orig_h: 192.0.2.9, orig_p: "50112", resp_h: 198.51.100.4, resp_p: "80", trans_depth: "1", method: GET,
           domain: example.org, uri: "/a", referrer: "-", user_agent: "curl/8 (x)", request_body_len: "0", response_body_len: "512",
           status_code: "200", status_msg: OK, info_code: "100", info_msg: Continue, filename: a.txt, bro_tags: "(empty)", username: ann,
           password: "-", proxied: "VIA -> gate", orig_fuids: Fa1, orig_mime_types: text/plain, resp_fuids: Fb2, resp_mime_types: text/html}
  ecs: {timestamp: "1772600767.123456", zeek.session_id: Cx7Ab2, "zeek.http.trans_depth:int": "1", zeek.http.status_msg: OK,
        "zeek.http.info_code:int": "100", zeek.http.info_msg: Continue, zeek.http.filename: a.txt, zeek.http.proxied: "VIA -> gate",
        zeek.http.orig_fuids: Fa1, zeek.http.resp_fuids: Fb2, source.ip: 192.0.2.9, "source.port:int": "50112", destination.ip: 198.51.100.4,
        "destination.port:int": "80", http.request.method: GET, "http.request.body.bytes:int": "0", http.request.mime_type: text/plain,
        "http.response.body.bytes:int": "512", "http.response.status_code:int": "200", http.response.mime_type: text/html, url.domain: example.org,
        url.original: "/a", url.username: ann, user_agent.original: "curl/8 (x)"}
ZEEK_HTTP:
  takes: ["1772600767.123456\tCx7Ab2\t192.0.2.9\t50112\t198.51.100.4\t80\t1\tPUT\texample.org\t/a\thttp://example.org/\t1.1\tcurl/8 (x)\thttp://example.org\t9\t512\t201\tCreated\t-\t-\tSQLI\t-\t-\t-\tFa1\ta.txt\ttext/plain\tFb2\tb.html\ttext/html"]
  ecs: {timestamp: "1772600767.123456", zeek.session_id: Cx7Ab2, "zeek.http.trans_depth:int": "1", zeek.http.origin: "http://example.org",
        zeek.http.status_msg: Created, zeek.http.tags: SQLI, zeek.http.orig_fuids: Fa1, zeek.http.orig_filenames: a.txt, zeek.http.resp_fuids: Fb2,
        zeek.http.resp_filenames: b.html, source.ip: 192.0.2.9, "source.port:int": "50112", destination.ip: 198.51.100.4, "destination.port:int": "80",
        http.request.method: PUT, http.request.referrer: "http://example.org/", "http.request.body.bytes:int": "9", http.request.mime_type: text/plain,
        http.version: "1.1", "http.response.body.bytes:int": "512", "http.response.status_code:int": "201", http.response.mime_type: text/html,
        url.domain: example.org, url.original: "/a", user_agent.original: "curl/8 (x)"}
BRO_DNS:
  takes: ["1772600767.123456\tCx7Ab2\t192.0.2.9\t50112\t198.51.100.4\t53\tudp\t4711\texample.org\t1\tC_INTERNET\t1\tA\t0\tNOERROR\tF\tF\tT\tT\t0\t198.51.100.4\t300.000000\tF"]
  fields: {ts: "1772600767.123456", uid: Cx7Ab2, orig_h: 192.0.2.9, orig_p: "50112", resp_h: 198.51.100.4, resp_p: "53", proto: udp, trans_id: "4711",
           query: example.org, qclass: "1", qclass_name: C_INTERNET, qtype: "1", qtype_name: A, rcode: "0", rcode_name: NOERROR, AA: F, TC: F, RD: T,
           RA: T, Z: "0", answers: 198.51.100.4, TTLs: "300.000000", rejected: F}
  ecs: {timestamp: "1772600767.123456", zeek.session_id: Cx7Ab2, "zeek.dns.qclass:int": "1", zeek.dns.qclass_name: C_INTERNET,
        "zeek.dns.qtype:int": "1", "zeek.dns.rcode:int": "0", zeek.dns.AA: F, zeek.dns.TC: F, zeek.dns.RD: T, zeek.dns.RA: T, "zeek.dns.Z:int": "0",
        zeek.dns.answers: 198.51.100.4, zeek.dns.TTLs: "300.000000", zeek.dns.rejected: F, source.ip: 192.0.2.9, "source.port:int": "50112",
        destination.ip: 198.51.100.4, "destination.port:int": "53", network.transport: udp, "dns.id:int": "4711", dns.question.name: example.org,
        dns.question.type: A, dns.response_code: NOERROR}
ZEEK_DNS:
  takes: ["1772600767.123456\tCx7Ab2\t192.0.2.9\t50112\t198.51.100.4\t53\tudp\t4711\t0.012000\texample.org\t1\tC_INTERNET\t28\tAAAA\t3\tNXDOMAIN\tT\tF\tT\tT\t0\t-\t-\tF"]
  ecs: {timestamp: "1772600767.123456", zeek.session_id: Cx7Ab2, "zeek.dns.rtt:float": "0.012000", "zeek.dns.qclass:int": "1",
        zeek.dns.qclass_name: C_INTERNET, "zeek.dns.qtype:int": "28", "zeek.dns.rcode:int": "3", zeek.dns.AA: T, zeek.dns.TC: F, zeek.dns.RD: T,
        zeek.dns.RA: T, "zeek.dns.Z:int": "0", zeek.dns.rejected: F, source.ip: 192.0.2.9, "source.port:int": "50112", destination.ip: 198.51.100.4,
        "destination.port:int": "53", network.transport: udp, "dns.id:int": "4711", dns.question.name: example.org, dns.question.type: AAAA,
        dns.response_code: NXDOMAIN}
BRO_CONN:
  takes: ["1772600767.123456\tCx7Ab2\t192.0.2.9\t50112\t198.51.100.4\t443\ttcp\tssl\t1.500000\t820\t4100\tSF\tT\t0\tShADadFf\t8\t1240\t9\t4580\t(empty)"]
  fields: {ts: "1772600767.123456", uid: Cx7Ab2, orig_h: 192.0.2.9, orig_p: "50112", resp_h: 198.51.100.4, resp_p: "443", proto: tcp, service: ssl,
           duration: "1.500000", orig_bytes: "820", resp_bytes: "4100", conn_state: SF, local_orig: T, missed_bytes: "0", history: ShADadFf,
           orig_pkts: "8", orig_ip_bytes: "1240", resp_pkts: "9", resp_ip_bytes: "4580", tunnel_parents: "(empty)"}
  ecs: {timestamp: "1772600767.123456", zeek.session_id: Cx7Ab2, "zeek.connection.duration:float": "1.500000", "zeek.connection.orig_bytes:int": "820",
        "zeek.connection.resp_bytes:int": "4100", zeek.connection.state: SF, zeek.connection.local_orig: T, "zeek.connection.missed_bytes:int": "0",
        zeek.connection.history: ShADadFf, source.ip: 192.0.2.9, "source.port:int": "50112", "source.packets:int": "8", "source.bytes:int": "1240",
        destination.ip: 198.51.100.4, "destination.port:int": "443", "destination.packets:int": "9", "destination.bytes:int": "4580",
        network.transport: tcp, network.protocol: ssl}
ZEEK_CONN:
  takes: ["1772600767.123456\tCx7Ab2\t192.0.2.9\t50112\t198.51.100.4\t443\ttcp\t-\t-\t-\t-\tS0\tT\tF\t0\tS\t1\t60\t0\t0\tCt1\t02:00:00:00:00:01\t02:00:00:00:00:02"]
  ecs: {timestamp: "1772600767.123456", zeek.session_id: Cx7Ab2, zeek.connection.state: S0, zeek.connection.local_orig: T,
        zeek.connection.local_resp: F, "zeek.connection.missed_bytes:int": "0", zeek.connection.history: S, zeek.connection.tunnel_parents: Ct1,
        source.ip: 192.0.2.9, "source.port:int": "50112", "source.packets:int": "1", "source.bytes:int": "60", source.mac: "02:00:00:00:00:01",
        destination.ip: 198.51.100.4, "destination.port:int": "443", "destination.packets:int": "0", "destination.bytes:int": "0",
        destination.mac: "02:00:00:00:00:02", network.transport: tcp}
BRO_FILES:
  takes: ["1772600767.123456\tFa1\t198.51.100.4\t192.0.2.9\tCx7Ab2\tHTTP\t0\tMD5\timage/png\tlogo.png\t0.250000\tF\tF\t900\t1000\t100\t0\tT\tFp1\taa11\tbb22\tcc33\textract-1"]
  fields: {ts: "1772600767.123456", fuid: Fa1, tx_hosts: 198.51.100.4, rx_hosts: 192.0.2.9, conn_uids: Cx7Ab2, source: HTTP, depth: "0",
           analyzers: MD5, mime_type: image/png, filename: logo.png, duration: "0.250000", local_orig: F, is_orig: F, seen_bytes: "900",
           total_bytes: "1000", missing_bytes: "100", overflow_bytes: "0", timedout: T, parent_fuid: Fp1, md5: aa11, sha1: bb22, sha256: cc33,
           extracted: extract-1}
  ecs: {timestamp: "1772600767.123456", zeek.files.fuid: Fa1, zeek.files.session_ids: Cx7Ab2, zeek.files.source: HTTP, "zeek.files.depth:int": "0",
        zeek.files.analyzers: MD5, "zeek.files.duration:float": "0.250000", zeek.files.local_orig: F, zeek.files.is_orig: F,
        "zeek.files.seen_bytes:int": "900", "zeek.files.missing_bytes:int": "100", "zeek.files.overflow_bytes:int": "0", zeek.files.timedout: T,
        zeek.files.parent_fuid: Fp1, zeek.files.extracted: extract-1, server.ip: 198.51.100.4, client.ip: 192.0.2.9, file.mime_type: image/png,
        file.name: logo.png, "file.size:int": "1000", file.hash.md5: aa11, file.hash.sha1: bb22, file.hash.sha256: cc33}
ZEEK_FILES:
  takes: ["1772600767.123456\tFa1\t198.51.100.4,198.51.100.5\t192.0.2.9\tCx7Ab2\tHTTP\t0\tMD5\timage/png\tlogo.png\t0.250000\tF\tF\t900\t1000\t100\t0\tT\tFp1\taa11\tbb22\tcc33\textract-1\tF\t900"]
  ecs: {timestamp: "1772600767.123456", zeek.files.fuid: Fa1, zeek.files.tx_hosts: "198.51.100.4,198.51.100.5", zeek.files.session_ids: Cx7Ab2,
        zeek.files.source: HTTP, "zeek.files.depth:int": "0", zeek.files.analyzers: MD5, "zeek.files.duration:float": "0.250000",
        zeek.files.local_orig: F, zeek.files.is_orig: F, "zeek.files.seen_bytes:int": "900", "zeek.files.missing_bytes:int": "100",
        "zeek.files.overflow_bytes:int": "0", zeek.files.timedout: T, zeek.files.parent_fuid: Fp1, zeek.files.extracted: extract-1,
        zeek.files.extracted_cutoff: F, "zeek.files.extracted_size:int": "900", server.ip: 198.51.100.4, client.ip: 192.0.2.9,
        file.mime_type: image/png, file.name: logo.png, "file.size:int": "1000", file.hash.md5: aa11, file.hash.sha1: bb22, file.hash.sha256: cc33}
