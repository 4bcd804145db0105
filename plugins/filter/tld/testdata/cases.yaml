- name: a domain alone, as DNS writes it
  in: '{"message":" Example.ORG. "}'
  out: '{"message":" Example.ORG. ","tld":{"tld":"org","sld":"example","trd":null,"domain":"example.org","subdomain":null,"top_level_domain":"org"}}'
- name: a private suffix
  settings: {source: h, target: h}
  in: '{"h":"_a.b.ann.github.io"}'
  out: '{"h":{"tld":"github.io","sld":"ann","trd":"_a.b","domain":"ann.github.io","subdomain":"_a.b.ann.github.io","top_level_domain":"github.io"}}'
- name: a suffix beyond ASCII
  settings: {source: h, target: h}
  in: '{"h":"例.公司.cn"}'
  out: '{"h":{"tld":"公司.cn","sld":"例","trd":null,"domain":"例.公司.cn","subdomain":null,"top_level_domain":"公司.cn"}}'
- {name: a suffix alone, settings: {add_tag: t}, in: co.uk, out: co.uk}
- {name: an unlisted suffix, settings: {add_tag: t}, in: db.local, out: db.local}
- {name: an address, settings: {add_tag: t}, in: 192.0.2.1, out: 192.0.2.1}
- {name: a URL, settings: {add_tag: t}, in: 'http://example.org', out: 'http://example.org'}
- {name: an empty label, settings: {add_tag: t}, in: a..org, out: a..org}
- {name: no field, settings: {add_tag: t}, in: '{}', out: '{}'}
