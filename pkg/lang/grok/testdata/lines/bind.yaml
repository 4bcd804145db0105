BIND9:
  takes:
    - "04-Mar-2026 05:06:07.890 queries: info: client 2001:db8::9#50112 (example.org): query: example.org IN AAAA +ED (2001:db8::53)"
    - "04-Mar-2026 05:06:07.890 queries: info: client @0x7f00aa 192.0.2.9#53 (a.example): view inside: query: a.example IN NSEC3 - (192.0.2.53)"
  refuses: ["04-Mar-2026 05:06:07.890 general: info: zone example.org/IN: loaded serial 7"]
  fields: {timestamp: "04-Mar-2026 05:06:07.890", loglevel: info, clientip: "2001:db8::9", clientport: "50112", query: example.orgexample.org,
           querytype: "AAAA +ED", dns: "2001:db8::53"}
  ecs: {timestamp: "04-Mar-2026 05:06:07.890", bing.log.category: queries, log.level: info, client.ip: "2001:db8::9", "client.port:int": "50112",
        bind.log.question.name: example.org, bind.log.question.flags: "+ED", dns.question.name: example.org, dns.question.class: IN,
        dns.question.type: AAAA, server.ip: "2001:db8::53"}
