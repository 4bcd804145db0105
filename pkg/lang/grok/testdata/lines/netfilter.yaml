IPTABLES:
  takes:
    - "IN=eth0 OUT= MAC=02:00:00:00:00:01:02:00:00:00:00:02:08:00 SRC=192.0.2.9 DST=192.0.2.1 LEN=60 TOS=0x10 PREC=0x00 TTL=57 ID=4711 DF PROTO=TCP SPT=50112 DPT=22 SEQ=1001 ACK=0 WINDOW=64240 RES=0x00 ACK SYN "
    - "IN= OUT=eth1 SRC=2001:db8::9 DST=2001:db8::1 LEN=72 TC=0 HOPLIMIT=64 FLOWLBL=91 PROTO=UDP SPT=546 DPT=547"
    - "IN=eth0 OUT= MAC= SRC=192.0.2.9 DST=192.0.2.1 LEN=1500 TOS=0x00 PREC=0x00 TTL=57 ID=7 MF FRAG:185 PROTO=ICMP"
  ecs: {observer.ingress.interface.name: eth0, destination.mac: "02:00:00:00:00:01", destination.ip: 192.0.2.1, "destination.port:int": "22",
        source.mac: "02:00:00:00:00:02", source.ip: 192.0.2.9, "source.port:int": "50112", "iptables.length:int": "60", iptables.tos: "10",
        iptables.precedence_bits: "00", "iptables.ttl:int": "57", iptables.id: "4711", iptables.fragment_flags: DF, "iptables.tcp.seq:int": "1001",
        "iptables.tcp.ack:int": "0", "iptables.tcp.window:int": "64240", iptables.tcp.flags: "ACK SYN ", iptables.tcp_reserved_bits: "00",
        network.transport: TCP}
SHOREWALL:
  takes:
    - "Mar  4 05:06:07 gate kernel: [812.5] Shorewall:net2fw:DROP:IN=eth0 OUT= MAC=02:00:00:00:00:01:02:00:00:00:00:02:08:00 SRC=192.0.2.9 DST=192.0.2.1 LEN=60 TOS=0x10 PREC=0x00 TTL=57 ID=4711 DF PROTO=TCP SPT=50112 DPT=22"
    - "Mar  4 05:06:07 gate kernel: Shorewall:fw2net:ACCEPT:IN= OUT=eth1 SRC=2001:db8::9 DST=2001:db8::1 LEN=72 TC=0 HOPLIMIT=64 FLOWLBL=91 PROTO=UDP SPT=546 DPT=547"
  fields: {timestamp: "Mar  4 05:06:07", nf_host: gate, nf_action1: net2fw, nf_action2: DROP, nf_in_interface: eth0, nf_dst_mac: "02:00:00:00:00:01",
           nf_src_mac: "02:00:00:00:00:02", nf_src_ip: 192.0.2.9, nf_dst_ip: 192.0.2.1, nf_len: "60", nf_tos: "0x10", nf_prec: "0x00", nf_ttl: "57",
           nf_id: "4711", nf_protocol: TCP, nf_src_port: "50112", nf_dst_port: "22"}
  ecs: {timestamp: "Mar  4 05:06:07", observer.hostname: gate, observer.ingress.interface.name: eth0, shorewall.firewall.type: net2fw,
        shorewall.firewall.action: DROP, destination.mac: "02:00:00:00:00:01", destination.ip: 192.0.2.1, "destination.port:int": "22",
        source.mac: "02:00:00:00:00:02", source.ip: 192.0.2.9, "source.port:int": "50112", "iptables.length:int": "60", iptables.tos: "10",
        iptables.precedence_bits: "00", "iptables.ttl:int": "57", iptables.id: "4711", iptables.fragment_flags: DF, network.transport: TCP}
SFW2:
  takes: ["Mar  4 05:06:07 gate kernel: [  812.500000] SFW2-INext-DROP-DEFLT IN=eth0 OUT= MAC=02:00:00:00:00:01:02:00:00:00:00:02:08:00 SRC=192.0.2.9 DST=192.0.2.1 LEN=60 TOS=0x10 PREC=0x00 TTL=57 ID=4711 DF PROTO=TCP SPT=50112 DPT=22"]
  refuses: ["Mar  4 05:06:07 gate kernel: IN=eth0 OUT= MAC=02:00:00:00:00:01:02:00:00:00:00:02:08:00 SRC=192.0.2.9 DST=192.0.2.1 LEN=60 TOS=0x10 PREC=0x00 TTL=57 ID=4711 DF PROTO=TCP SPT=50112 DPT=22"]
  fields: {timestamp: "Mar  4 05:06:07", nagios_epoch: "812.500000", nf_action: DROP-DEFLT, nf_in_interface: eth0, nf_dst_mac: "02:00:00:00:00:01",
           nf_src_mac: "02:00:00:00:00:02", nf_src_ip: 192.0.2.9, nf_dst_ip: 192.0.2.1, nf_protocol: TCP, nf_src_port: "50112", nf_dst_port: "22"}
  ecs: {timestamp: "Mar  4 05:06:07", observer.hostname: gate, observer.ingress.interface.name: eth0, suse.firewall.log_prefix: SFW2-INext-DROP-DEFLT,
        suse.firewall.action: DROP-DEFLT, destination.mac: "02:00:00:00:00:01", destination.ip: 192.0.2.1, "destination.port:int": "22",
        source.mac: "02:00:00:00:00:02", source.ip: 192.0.2.9, "source.port:int": "50112", "iptables.length:int": "60", iptables.tos: "10",
        iptables.precedence_bits: "00", "iptables.ttl:int": "57", iptables.id: "4711", iptables.fragment_flags: DF, network.transport: TCP}
IPTABLES_TCP_FLAGS:
  takes: ["ACK PSH ", ""]
  refuses: ["URGP "]
