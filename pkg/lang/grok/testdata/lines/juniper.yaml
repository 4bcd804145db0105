RT_FLOW1:
  takes: ["RT_FLOW_SESSION_CLOSE: session closed idle Timeout: 10.0.0.9/50112->198.51.100.4/443 junos-https 192.0.2.1/2048->198.51.100.4/443 outward None 6 web trust untrust 9001 8(820) 9(4100) 61 UNKNOWN UNKNOWN"]
  fields: {event: RT_FLOW_SESSION_CLOSE, close-reason: session closed idle Timeout, src-ip: 10.0.0.9, src-port: "50112", dst-ip: 198.51.100.4,
           dst-port: "443", service: junos-https, nat-src-ip: 192.0.2.1, nat-src-port: "2048", nat-dst-ip: 198.51.100.4, nat-dst-port: "443",
           src-nat-rule-name: outward, dst-nat-rule-name: None, protocol-id: "6", policy-name: web, from-zone: trust, to-zone: untrust,
           session-id: "9001", sent: "820", received: "4100", elapsed-time: "61"}
  ecs: {juniper.srx.tag: RT_FLOW_SESSION_CLOSE, juniper.srx.reason: session closed idle Timeout, juniper.srx.service_name: junos-https,
        juniper.srx.src_nat_rule_name: outward, juniper.srx.session_id: "9001", "juniper.srx.elapsed_time:int": "61", source.ip: 10.0.0.9,
        "source.port:int": "50112", source.nat.ip: 192.0.2.1, "source.nat.port:int": "2048", "source.bytes:int": "820", destination.ip: 198.51.100.4,
        "destination.port:int": "443", destination.nat.ip: 198.51.100.4, "destination.nat.port:int": "443", "destination.bytes:int": "4100",
        network.iana_number: "6", rule.name: web, observer.ingress.zone: trust, observer.egress.zone: untrust}
RT_FLOW2:
  takes:
    - "RT_FLOW_SESSION_CREATE: session created 10.0.0.9/50112->198.51.100.4/443 junos-https 192.0.2.1/2048->198.51.100.4/443 outward None 6 web trust untrust 9001 N/A(N/A) ge-0/0/0.0"
    - "RT_FLOW_SESSION_CREATE: session created 10.0.0.9/50112->198.51.100.4/443 0x0 junos-https 192.0.2.1/2048->198.51.100.4/443 0x0 source rule outward N/A N/A 6 web trust untrust 9001 N/A(N/A) ge-0/0/0.0"
  fields: {event: RT_FLOW_SESSION_CREATE, src-ip: 10.0.0.9, src-port: "50112", dst-ip: 198.51.100.4, dst-port: "443", service: junos-https,
           nat-src-ip: 192.0.2.1, nat-src-port: "2048", nat-dst-ip: 198.51.100.4, nat-dst-port: "443", src-nat-rule-name: outward,
           dst-nat-rule-name: None, protocol-id: "6", policy-name: web, from-zone: trust, to-zone: untrust, session-id: "9001"}
  ecs: {juniper.srx.tag: RT_FLOW_SESSION_CREATE, juniper.srx.service_name: junos-https, juniper.srx.src_nat_rule_name: outward,
        juniper.srx.session_id: "9001", source.ip: 10.0.0.9, "source.port:int": "50112", source.nat.ip: 192.0.2.1, "source.nat.port:int": "2048",
        destination.ip: 198.51.100.4, "destination.port:int": "443", destination.nat.ip: 198.51.100.4, "destination.nat.port:int": "443",
        network.iana_number: "6", rule.name: web, observer.ingress.zone: trust, observer.egress.zone: untrust}
RT_FLOW3:
  takes: ["RT_FLOW_SESSION_DENY: session denied 10.0.0.9/50112->198.51.100.4/443 junos-https 6(0) last trust untrust UNKNOWN UNKNOWN"]
  fields: {event: RT_FLOW_SESSION_DENY, src-ip: 10.0.0.9, src-port: "50112", dst-ip: 198.51.100.4, dst-port: "443", service: junos-https,
           protocol-id: "6", policy-name: last, from-zone: trust, to-zone: untrust}
  ecs: {juniper.srx.tag: RT_FLOW_SESSION_DENY, juniper.srx.service_name: junos-https, source.ip: 10.0.0.9, "source.port:int": "50112",
        destination.ip: 198.51.100.4, "destination.port:int": "443", network.iana_number: "6", rule.name: last, observer.ingress.zone: trust,
        observer.egress.zone: untrust}
NETSCREENSESSIONLOG:
  takes: ['Mar  4 05:06:07 192.0.2.1 edge: NetScreen device_id=edge  [Root]system-notification-00257(traffic): start_time="2026-03-04 05:06:01" duration=6 policy_id=12 service=https proto=6 src zone=Trust dst zone=Untrust action=Permit sent=820 rcvd=4100 src=10.0.0.9 dst=198.51.100.4 src_port=50112 dst_port=443 src-xlated ip=192.0.2.1 port=2048 dst-xlated ip=198.51.100.4 port=443 session_id=9001 reason=Close - TCP FIN']
  fields: {date: "Mar  4 05:06:07", device: 192.0.2.1, device_id: edge, start_time: '"2026-03-04 05:06:01"', duration: "6", policy_id: "12",
           service: https, proto: "6", src_zone: Trust, dst_zone: Untrust, action: Permit, sent: "820", rcvd: "4100", src_ip: 10.0.0.9,
           dst_ip: 198.51.100.4, src_port: "50112", dst_port: "443", src_xlated_ip: 192.0.2.1, src_xlated_port: "2048", dst_xlated_ip: 198.51.100.4,
           dst_xlated_port: "443", session_id: "9001", reason: Close - TCP FIN}
  ecs: {timestamp: "Mar  4 05:06:07", observer.hostname: 192.0.2.1, observer.name: edge, observer.product: NetScreen, observer.ingress.zone: Trust,
        observer.egress.zone: Untrust, netscreen.device_id: edge, netscreen.session.type: traffic, netscreen.session.start_time: "2026-03-04 05:06:01",
        "netscreen.session.duration:int": "6", netscreen.session.id: "9001", netscreen.session.reason: Close - TCP FIN, netscreen.policy_id: "12",
        netscreen.service: https, "netscreen.protocol_number:int": "6", event.code: "00257", event.action: Permit, "source.bytes:int": "820",
        source.address: 10.0.0.9, "source.port:int": "50112", source.nat.ip: 192.0.2.1, "source.nat.port:int": "2048", "destination.bytes:int": "4100",
        destination.address: 198.51.100.4, "destination.port:int": "443", destination.nat.ip: 198.51.100.4, "destination.nat.port:int": "443"}
