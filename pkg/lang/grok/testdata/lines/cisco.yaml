CISCO_TAGGED_SYSLOG:
  takes: ["<166>Mar 04 2026 05:06:07 edge : %ASA-6-302013:"]
  refuses: ["<166>Mar 04 2026 05:06:07 edge : up"]
  fields: {syslog_pri: "166", timestamp: "Mar 04 2026 05:06:07", sysloghost: edge, ciscotag: ASA-6-302013}
  ecs: {"log.syslog.priority:int": "166", timestamp: "Mar 04 2026 05:06:07", host.hostname: edge, cisco.asa.tag: ASA-6-302013}
CISCOFW104001:
  takes: ["(Primary) Switching to ACTIVE - HELLO not heard from mate"]
  fields: {switch_reason: HELLO not heard from mate}
  ecs: {event.reason: HELLO not heard from mate}
CISCOFW104002:
  takes: ["(Primary) Switching to STANDBY - Set by the config command"]
  fields: {switch_reason: Set by the config command}
  ecs: {event.reason: Set by the config command}
CISCOFW104003:
  takes: ["(Secondary) Switching to FAILED."]
CISCOFW104004:
  takes: ["(Secondary) Switching to OK."]
CISCOFW105003:
  takes: ["(Primary) Monitoring on interface dmz waiting"]
  fields: {interface_name: dmz}
  ecs: {network.interface.name: dmz}
CISCOFW105004:
  takes: ["(Primary) Monitoring on interface dmz normal"]
  fields: {interface_name: dmz}
  ecs: {network.interface.name: dmz}
CISCOFW105005:
  takes: ["(Primary) Lost Failover communications with mate on interface dmz"]
  fields: {interface_name: dmz}
  ecs: {network.interface.name: dmz}
CISCOFW105008:
  takes: ["(Primary) Testing Interface dmz"]
  fields: {interface_name: dmz}
  ecs: {network.interface.name: dmz}
CISCOFW105009:
  takes: ["(Primary) Testing on interface dmz Passed"]
  fields: {interface_name: dmz}
  ecs: {network.interface.name: dmz}
CISCOFW106001:
  takes: ["Inbound TCP connection denied from 192.0.2.9/50112 to 10.0.0.5/22 flags FIN ACK  on interface outside"]
  fields: {direction: Inbound, protocol: TCP, action: denied, src_ip: 192.0.2.9, src_port: "50112", dst_ip: 10.0.0.5, dst_port: "22",
           tcp_flags: FIN ACK, interface: outside}
  ecs: {cisco.asa.network.direction: Inbound, cisco.asa.network.transport: TCP, cisco.asa.outcome: denied, cisco.asa.tcp_flags: FIN ACK,
        source.ip: 192.0.2.9, "source.port:int": "50112", destination.ip: 10.0.0.5, "destination.port:int": "22",
        observer.egress.interface.name: outside}
CISCOFW106006_106007_106010:
  takes:
    - "Deny inbound UDP from 192.0.2.9/53(ann) to 10.0.0.5/5353(bo) due to DNS Response"
    - Deny inbound UDP from 192.0.2.9/137 to 10.0.0.5/137 on interface outside
  fields: {action: Deny, direction: inbound, protocol: UDP, src_ip: 192.0.2.9, src_port: "53", src_fwuser: ann, dst_ip: 10.0.0.5, dst_port: "5353",
           dst_fwuser: bo, reason: DNS Response}
  ecs: {cisco.asa.outcome: Deny, cisco.asa.network.direction: inbound, cisco.asa.network.transport: UDP, source.ip: 192.0.2.9, "source.port:int": "53",
        source.user.name: ann, destination.ip: 10.0.0.5, "destination.port:int": "5353", destination.user.name: bo, event.reason: DNS Response}
CISCOFW106014:
  takes: ["Deny inbound icmp src outside:192.0.2.9(ann) dst inside:10.0.0.5 (type 8, code 0)"]
  fields: {action: Deny, direction: inbound, protocol: icmp, src_interface: outside, src_ip: 192.0.2.9, src_fwuser: ann, dst_interface: inside,
           dst_ip: 10.0.0.5, icmp_type: "8", icmp_code: "0"}
  ecs: {cisco.asa.outcome: Deny, cisco.asa.network.direction: inbound, cisco.asa.network.transport: icmp, "cisco.asa.icmp_type:int": "8",
        "cisco.asa.icmp_code:int": "0", observer.ingress.interface.name: outside, observer.egress.interface.name: inside, source.ip: 192.0.2.9,
        source.user.name: ann, destination.ip: 10.0.0.5}
CISCOFW106015:
  takes: ["Deny TCP (no connection) from 192.0.2.9/443 to 10.0.0.5/50112 flags RST ACK  on interface outside"]
  fields: {action: Deny, protocol: TCP, policy_id: no connection, src_ip: 192.0.2.9, src_port: "443", dst_ip: 10.0.0.5, dst_port: "50112",
           tcp_flags: RST ACK, interface: outside}
  ecs: {cisco.asa.outcome: Deny, cisco.asa.network.transport: TCP, cisco.asa.rule_name: no connection, cisco.asa.tcp_flags: RST ACK,
        source.ip: 192.0.2.9, "source.port:int": "443", destination.ip: 10.0.0.5, "destination.port:int": "50112",
        observer.egress.interface.name: outside}
CISCOFW106021:
  takes: [Deny UDP reverse path check from 169.254.1.1 to 10.0.0.5 on interface inside]
  fields: {action: Deny, protocol: UDP, src_ip: 169.254.1.1, dst_ip: 10.0.0.5, interface: inside}
  ecs: {cisco.asa.outcome: Deny, cisco.asa.network.transport: UDP, source.ip: 169.254.1.1, destination.ip: 10.0.0.5,
        observer.egress.interface.name: inside}
CISCOFW106023:
  takes:
    - 'Deny udp src dmz:2001:db8::9/123(CORP\ann) dst inside:time.example.org/123 by access-group "dmz_in" [0x1a2b, 0x0]'
    - 'Deny icmp src outside:192.0.2.9 dst inside:10.0.0.5 (type 3, code 1) by access-group "out_in" [0x0, 0x0]'
  fields: {action: Deny, protocol: udp, src_interface: dmz, src_ip: "2001:db8::9", src_port: "123", src_fwuser: 'CORP\ann', dst_interface: inside,
           dst_ip: time.example.org, dst_port: "123", policy_id: dmz_in, hashcode1: "0x1a2b", hashcode2: "0x0"}
  ecs: {cisco.asa.outcome: Deny, cisco.asa.network.transport: udp, cisco.asa.rule_name: dmz_in, observer.ingress.interface.name: dmz,
        observer.egress.interface.name: inside, source.ip: "2001:db8::9", "source.port:int": "123", source.user.name: 'CORP\ann',
        destination.address: time.example.org, "destination.port:int": "123", "@metadata.cisco.asa.hashcode1": "0x1a2b",
        "@metadata.cisco.asa.hashcode2": "0x0"}
CISCOFW106100:
  takes: ["access-list out_in denied tcp outside/192.0.2.9(50112)(ann) -> inside/10.0.0.5(22) hit-cnt 4 300-second interval [0x1a2b, 0x0]"]
  fields: {policy_id: out_in, action: denied, protocol: tcp, src_interface: outside, src_ip: 192.0.2.9, src_port: "50112", src_fwuser: ann,
           dst_interface: inside, dst_ip: 10.0.0.5, dst_port: "22", hit_count: "4", interval: "300-second interval", hashcode1: "0x1a2b",
           hashcode2: "0x0"}
  ecs: {cisco.asa.rule_name: out_in, cisco.asa.outcome: denied, cisco.asa.network.transport: tcp, "cisco.asa.hit_count:int": "4",
        observer.ingress.interface.name: outside, observer.egress.interface.name: inside, source.ip: 192.0.2.9, "source.port:int": "50112",
        source.user.name: ann, destination.ip: 10.0.0.5, "destination.port:int": "22", "@metadata.cisco.asa.hashcode1": "0x1a2b",
        "@metadata.cisco.asa.hashcode2": "0x0"}
CISCOFW106100_2_3:
  takes: ["access-list vpn_in permitted udp for user 'ann' outside/192.0.2.9(50112) -> inside/10.0.0.5(53) hit-cnt 2 300-second interval [0x1a2b, 0x0]"]
  fields: {policy_id: vpn_in, action: permitted, protocol: udp, src_fwuser: ann, src_interface: outside, src_ip: 192.0.2.9, src_port: "50112",
           dst_interface: inside, dst_ip: 10.0.0.5, dst_port: "53", hit_count: "2", interval: "300-second interval", hashcode1: "0x1a2b",
           hashcode2: "0x0"}
  ecs: {cisco.asa.rule_name: vpn_in, cisco.asa.outcome: permitted, cisco.asa.network.transport: udp, "cisco.asa.hit_count:int": "2",
        "cisco.asa.interval:int": "300", user.name: ann, observer.ingress.interface.name: outside, observer.egress.interface.name: inside,
        source.ip: 192.0.2.9, "source.port:int": "50112", destination.ip: 10.0.0.5, "destination.port:int": "53",
        "@metadata.cisco.asa.hashcode1": "0x1a2b", "@metadata.cisco.asa.hashcode2": "0x0"}
CISCOFW110002:
  takes: ["Failed to locate egress interface for UDP from inside:10.0.0.5/50112 to 192.0.2.9/53"]
  fields: {reason: Failed to locate egress interface, protocol: UDP, src_interface: inside, src_ip: 10.0.0.5, src_port: "50112", dst_ip: 192.0.2.9,
           dst_port: "53"}
  ecs: {event.reason: Failed to locate egress interface, cisco.asa.network.transport: UDP, observer.ingress.interface.name: inside,
        source.ip: 10.0.0.5, "source.port:int": "50112", destination.ip: 192.0.2.9, "destination.port:int": "53"}
CISCOFW302010:
  takes: ["120 in use, 4711 most used"]
  fields: {connection_count: "120", connection_count_max: "4711"}
  ecs: {"cisco.asa.connections.in_use:int": "120", "cisco.asa.connections.most_used:int": "4711"}
CISCOFW302013_302014_302015_302016:
  takes:
    - 'Teardown TCP connection 9001 for outside:192.0.2.9/443 to inside:10.0.0.5/50112(CORP\ann) duration 0:01:07 bytes 5120 TCP FINs (ann)'
    - "Built outbound UDP connection 9002 for outside:192.0.2.9/53 (192.0.2.9/53) to inside:10.0.0.5/50113 (198.51.100.1/2048)"
    - "Teardown TCP connection 9003 for outside:192.0.2.9/443 to inside:10.0.0.5/50114 duration 26:00:07 bytes 0 TCP Reset-O from outside"
  fields: {action: Teardown, protocol: TCP, connection_id: "9001", src_interface: outside, src_ip: 192.0.2.9, src_port: "443", dst_interface: inside,
           dst_ip: 10.0.0.5, dst_port: "50112", dst_fwuser: 'CORP\ann', duration: "0:01:07", bytes: "5120", reason: TCP FINs, user: ann}
  ecs: {cisco.asa.outcome: Teardown, cisco.asa.network.transport: TCP, cisco.asa.connection_id: "9001", cisco.asa.duration: "0:01:07",
        observer.ingress.interface.name: outside, observer.egress.interface.name: inside, source.ip: 192.0.2.9, "source.port:int": "443",
        destination.ip: 10.0.0.5, "destination.port:int": "50112", destination.user.name: 'CORP\ann', "network.bytes:int": "5120",
        event.reason: TCP FINs, user.name: ann}
CISCOFW302020_302021:
  takes: ["Built outbound ICMP connection for faddr 192.0.2.9/0(bo) gaddr 198.51.100.1/7 laddr 10.0.0.5/7 (ann)"]
  fields: {action: Built, direction: outbound, protocol: ICMP, dst_ip: 192.0.2.9, icmp_seq_num: "0", fwuser: bo, src_xlated_ip: 198.51.100.1,
           icmp_code_xlated: "7", src_ip: 10.0.0.5, icmp_code: "7", user: ann}
  ecs: {cisco.asa.outcome: Built, cisco.asa.network.direction: outbound, cisco.asa.network.transport: ICMP, "cisco.asa.icmp_seq:int": "0",
        "cisco.asa.icmp_type:int": "7", destination.ip: 192.0.2.9, destination.user.name: bo, source.nat.ip: 198.51.100.1, source.ip: 10.0.0.5,
        source.user.name: ann}
CISCOFW304001:
  takes: ["10.0.0.5(ann) Accessed URL 192.0.2.9:https://example.org/a?b=c"]
  fields: {src_ip: 10.0.0.5, src_fwuser: ann, dst_ip: 192.0.2.9, dst_url: "https://example.org/a?b=c"}
  ecs: {source.ip: 10.0.0.5, source.user.name: ann, destination.ip: 192.0.2.9, url.original: "https://example.org/a?b=c"}
CISCOFW305011:
  takes: ["Built static UDP translation from inside:10.0.0.5/50112(ann) to outside:198.51.100.1/2048"]
  fields: {action: Built, xlate_type: static, protocol: UDP, src_interface: inside, src_ip: 10.0.0.5, src_port: "50112", src_fwuser: ann,
           src_xlated_interface: outside, src_xlated_ip: 198.51.100.1, src_xlated_port: "2048"}
  ecs: {cisco.asa.outcome: Built, cisco.asa.network.transport: UDP, observer.ingress.interface.name: inside, observer.egress.interface.name: outside,
        source.ip: 10.0.0.5, "source.port:int": "50112", source.user.name: ann, destination.ip: 198.51.100.1, "destination.port:int": "2048"}
CISCOFW313001_313004_313008:
  takes:
    - "Denied ICMP type=0, code=0 from 192.0.2.9 on interface outside to 10.0.0.5"
    - "Denied IPv6-ICMP type=136, code=0 from fe80::9 on interface inside"
  fields: {action: Denied, protocol: ICMP, icmp_type: "0", icmp_code: "0", src_ip: 192.0.2.9, interface: outside, dst_ip: 10.0.0.5}
  ecs: {cisco.asa.outcome: Denied, cisco.asa.network.transport: ICMP, "cisco.asa.icmp_type:int": "0", "cisco.asa.icmp_code:int": "0",
        source.ip: 192.0.2.9, observer.egress.interface.name: outside, destination.ip: 10.0.0.5}
CISCOFW313005:
  takes: ["No matching connection for ICMP error message: icmp src outside:192.0.2.9(ann) dst inside:10.0.0.5(bo) (type 11, code 0) on outside interface.  Original IP payload: tcp src 10.0.0.5/50112(bo) dst 198.51.100.4/443(cy)."]
  fields: {reason: No matching connection, protocol: ICMPtcp, err_protocol: icmp, err_src_interface: outside, err_src_ip: 192.0.2.9,
           err_src_fwuser: ann, err_dst_interface: inside, err_dst_ip: 10.0.0.5, err_dst_fwuser: bo, err_icmp_type: "11", err_icmp_code: "0",
           interface: outside, orig_src_ip: 10.0.0.5, orig_src_port: "50112", orig_src_fwuser: bo, orig_dst_ip: 198.51.100.4, orig_dst_port: "443",
           orig_dst_fwuser: cy}
  ecs: {event.reason: No matching connection, cisco.asa.network.transport: ICMP, "cisco.asa.icmp_type:int": "11", "cisco.asa.icmp_code:int": "0",
        cisco.asa.original_ip_payload.network.transport: tcp, cisco.asa.original_ip_payload.source.ip: 10.0.0.5,
        "cisco.asa.original_ip_payload.source.port:int": "50112", cisco.asa.original_ip_payload.source.user.name: bo,
        cisco.asa.original_ip_payload.destination.ip: 198.51.100.4, "cisco.asa.original_ip_payload.destination.port:int": "443",
        cisco.asa.original_ip_payload.destination.user.name: cy, observer.ingress.interface.name: outside, observer.egress.interface.name: inside,
        source.ip: 192.0.2.9, source.user.name: ann, destination.ip: 10.0.0.5, destination.user.name: bo}
CISCOFW321001:
  takes: ["Resource 'conns' limit of 50000 reached for system"]
  fields: {resource_name: conns, resource_limit: "50000"}
  ecs: {cisco.asa.resource.name: conns, "cisco.asa.resource.limit:int": "50000"}
CISCOFW402117:
  takes: ["IPSEC: Received a non-IPSec packet (protocol= ICMP) from 192.0.2.9 to 198.51.100.1."]
  fields: {protocol: IPSEC, orig_protocol: ICMP, src_ip: 192.0.2.9, dst_ip: 198.51.100.1}
  ecs: {cisco.asa.network.type: IPSEC, cisco.asa.network.transport: ICMP, source.ip: 192.0.2.9, destination.ip: 198.51.100.1}
CISCOFW402119:
  takes: ["IPSEC: Received an ESP packet (SPI= 0xA1B2, sequence number= 0x7F) from 192.0.2.9 (user= branch) to 198.51.100.1 that failed anti-replay checking."]
  fields: {protocol: IPSEC, orig_protocol: ESP, spi: "0xA1B2", seq_num: "0x7F", src_ip: 192.0.2.9, user: branch, dst_ip: 198.51.100.1}
  ecs: {cisco.asa.network.type: IPSEC, cisco.asa.ipsec.protocol: ESP, cisco.asa.ipsec.spi: "0xA1B2", cisco.asa.ipsec.seq_num: "0x7F",
        source.ip: 192.0.2.9, source.user.name: branch, destination.ip: 198.51.100.1}
CISCOFW419001:
  takes: ["Dropping TCP packet from dmz:192.0.2.9/443 to inside:10.0.0.5/50112, reason: MSS exceeded, MSS 1200, data 1400"]
  fields: {action: Dropping, protocol: TCP, src_interface: dmz, src_ip: 192.0.2.9, src_port: "443", dst_interface: inside, dst_ip: 10.0.0.5,
           dst_port: "50112", reason: "MSS exceeded, MSS 1200, data 1400"}
  ecs: {cisco.asa.outcome: Dropping, cisco.asa.network.transport: TCP, observer.ingress.interface.name: dmz, observer.egress.interface.name: inside,
        source.ip: 192.0.2.9, "source.port:int": "443", destination.ip: 10.0.0.5, "destination.port:int": "50112",
        event.reason: "MSS exceeded, MSS 1200, data 1400"}
CISCOFW419002:
  takes: ["Duplicate TCP SYN from inside:10.0.0.5/50112 to outside:192.0.2.9/443 with different initial sequence number"]
  fields: {reason: Duplicate TCP SYN, src_interface: inside, src_ip: 10.0.0.5, src_port: "50112", dst_interface: outside, dst_ip: 192.0.2.9,
           dst_port: "443"}
  ecs: {event.reason: Duplicate TCP SYN, observer.ingress.interface.name: inside, observer.egress.interface.name: outside, source.ip: 10.0.0.5,
        "source.port:int": "50112", destination.ip: 192.0.2.9, "destination.port:int": "443"}
CISCOFW500004:
  takes: ["Invalid transport field for protocol=UDP, from 192.0.2.9/0 to 10.0.0.5/53"]
  fields: {reason: Invalid transport field, protocol: UDP, src_ip: 192.0.2.9, src_port: "0", dst_ip: 10.0.0.5, dst_port: "53"}
  ecs: {event.reason: Invalid transport field, cisco.asa.network.transport: UDP, source.ip: 192.0.2.9, "source.port:int": "0",
        destination.ip: 10.0.0.5, "destination.port:int": "53"}
CISCOFW602303_602304:
  takes: ["IPSEC: An inbound remote access SA (SPI= 0xA1B2) between 198.51.100.1 and 192.0.2.9 (user= ann) has been deleted."]
  fields: {protocol: IPSEC, direction: inbound, tunnel_type: remote access, spi: "0xA1B2", src_ip: 198.51.100.1, dst_ip: 192.0.2.9, user: ann,
           action: deleted}
  ecs: {cisco.asa.network.type: IPSEC, cisco.asa.network.direction: inbound, cisco.asa.ipsec.tunnel_type: remote access, cisco.asa.ipsec.spi: "0xA1B2",
        cisco.asa.outcome: deleted, source.ip: 198.51.100.1, source.user.name: ann, destination.ip: 192.0.2.9}
CISCOFW710001_710002_710003_710005_710006:
  takes:
    - "TCP access denied by ACL from 192.0.2.9/50112 to outside:198.51.100.1/22"
    - "IGMP request discarded from 192.0.2.9 to outside:224.0.0.1"
  fields: {protocol: TCP, action: denied by ACL, src_ip: 192.0.2.9, src_port: "50112", dst_interface: outside, dst_ip: 198.51.100.1, dst_port: "22"}
  ecs: {cisco.asa.network.transport: TCP, cisco.asa.outcome: denied by ACL, source.ip: 192.0.2.9, "source.port:int": "50112",
        observer.egress.interface.name: outside, destination.ip: 198.51.100.1, "destination.port:int": "22"}
CISCOFW713172:
  takes: ["Group = branch, IP = 192.0.2.9, Automatic NAT Detection Status:     Remote end   IS   behind a NAT device     This   end is NOT behind a NAT device"]
  fields: {group: branch, src_ip: 192.0.2.9, is_remote_natted: IS, is_local_natted: is NOT}
  ecs: {cisco.asa.source.group: branch, source.ip: 192.0.2.9, "@metadata.cisco.asa.remote_nat": IS, "@metadata.cisco.asa.local_nat": is NOT}
CISCOFW733100:
  takes: ["[ Scanning] drop rate-2 exceeded. Current burst rate is 9 per second, max configured rate is 8; Current average rate is 5 per second, max configured rate is 4; Cumulative total count is 18000"]
  fields: {drop_type: Scanning, drop_rate_id: rate-2, drop_rate_current_burst: "9", drop_rate_max_burst: "8", drop_rate_current_avg: "5",
           drop_rate_max_avg: "4", drop_total_count: "18000"}
  ecs: {cisco.asa.burst.object: Scanning, cisco.asa.burst.id: rate-2, "cisco.asa.burst.current_rate:int": "9",
        "cisco.asa.burst.configured_rate:int": "8", "cisco.asa.burst.avg_rate:int": "5", "cisco.asa.burst.configured_avg_rate:int": "4",
        "cisco.asa.burst.cumulative_count:int": "18000"}
