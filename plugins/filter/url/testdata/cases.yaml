- name: a login, an IPv6 address and capitals
  settings: {remove_field: message}
  in: 'HTTP://ann:hunter2@[2001:DB8::1]:80/A.tar.gz'
  out: '{"url":{"scheme":"http","username":"ann","domain":"2001:db8::1","port":80,"path":"/A.tar.gz","extension":"gz"}}'
- {name: no path, settings: {remove_field: message}, in: 'https://a.example?x#/y?z', out: '{"url":{"scheme":"https","domain":"a.example","query":"x","fragment":"/y?z","params":{"x":""}}}'}
- {name: no host, settings: {remove_field: message}, in: 'file:///v1.2/x', out: '{"url":{"scheme":"file","path":"/v1.2/x"}}'}
- name: a request as logs have it
  settings: {remove_field: message}
  in: '//100%/a b.jsp;s=1.2?u=http://x/&&=1&p=5%&a%5B%5D=%C3%A9%2B&b=%FF;c'
  out: '{"url":{"path":"//100%/a b.jsp;s=1.2","extension":"jsp","query":"u=http://x/&&=1&p=5%&a%5B%5D=%C3%A9%2B&b=%FF;c","params":{"u":"http://x/","p":"5%","a[]":"é+","b":"\\xFF;c"}}}'
- {name: some parameters, settings: {remove_field: message, params: a, charset: ISO-8859-1}, in: '/?a=%E9&b=2&a=2&a=3', out: '{"url":{"path":"/","query":"a=%E9&b=2&a=2&a=3","params":{"a":["é","2","3"]}}}'}
- {name: no parameters, settings: {remove_field: message, params: []}, in: '/?a=1', out: '{"url":{"path":"/","query":"a=1"}}'}
- {name: in place, settings: {source: url}, in: '{"url":"/a"}', out: '{"url":{"original":"/a","path":"/a"}}'}
- {name: beside other parts, settings: {source: '[url][original]'}, in: '{"url":{"original":"/a"}}', out: '{"url":{"original":"/a","path":"/a"}}'}
- {name: no field, settings: {add_tag: t}, in: '{}', out: '{}'}
- {name: no referrer, settings: {add_tag: t}, in: '-', out: '-'}
- {name: the target is taken, in: '{"message":"/","url":"x"}', out: '{"message":"/","url":"x","tags":["_urlparsefailure"]}', tags: &failed [_urlparsefailure, _failure], reason: not an object}
- {name: no scheme, in: 'a.example/x://y', out: '{"message":"a.example/x://y","tags":["_urlparsefailure"]}', tags: *failed, reason: starts with neither}
- {name: a wrong host, in: 'http://a b/', out: '{"message":"http://a b/","tags":["_urlparsefailure"]}', tags: *failed, reason: has a wrong}
- {name: a wrong port, in: 'http://a:65536', out: '{"message":"http://a:65536","tags":["_urlparsefailure"]}', tags: *failed, reason: above 65535}
